#include "commands.hpp"

namespace oncoloom::cae {

cli::Flag& Shared::add_cohort(cli::Command& command, const std::string& labels_help) {
  command.input("--matrix", "A numeric matrix, such as log expression").required();
  cli::Flag& labels = command.input("--labels", labels_help);
  command.option("--column", column, "COL", "Their column; by default, the first");
  command.takes_matrices();
  return labels;
}

void Shared::add_k(cli::Command& command) {
  command.option("-k", options.k, cli::between(1, 5000), "Features in the panel").required();
}

void Shared::add_network(cli::Command& command) {
  command.option("--per-run", options.per_run, cli::between(1, 5000),
                 "Each run's selector nodes; auto is -k");
  command.option("--batch", options.batch, cli::at_least(1), "Samples in a step");
  command.option("--selector-lr", options.selector_lr, cli::positive,
                 "The selector's rate; auto is 600 / steps, or --lr for the paper");
  command.option("--rank", options.rank, cli::at_least(0),
                 "Rebuild N principal components; auto is 128 or more, and 0 the features");
  command.paper_preset = [this] { use_paper(); };
  command.has_units = true;
}

void Shared::add_selection(cli::Command& command) {
  command.option("--runs", options.runs, cli::between(1, 1e5), "Autoencoders to train").may_change();
  command.option("--refine", options.refine, cli::at_least(0),
                 "The most rounds of exchange search after each; 0 counts votes");
  command.option("--epochs", options.epochs, cli::at_least(1), "Passes over the data; auto is 1,600 steps");
  command.option("--hidden", options.hidden, cli::between(1, 10000), "Width of the decoder");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  add_network(command);
}

void Shared::add_holdout(cli::Command& command) {
  command.option("--holdout", holdout.share, cli::between(0, 0.9),
                 "Share of samples that only score a panel");
  command.option("--split-seed", holdout.seed, cli::at_least(0), "Chooses those samples; --seed does not");
}

void Shared::add_tsne(cli::Command& command) {
  command
      .option("--tsne", embedded, cli::between(0, 1e5),
              "The most samples to embed under --dir; 0 for no t-SNE")
      .may_change();
}

void Shared::use_paper() {
  options = Options::paper();
  holdout.stratified = true;
}

Cohort Shared::read_cohort(const cli::Context& context, const Names& features) const {
  if (!column.empty() && !context.has("--labels")) throw UsageError("--column needs --labels");
  const auto labels = context.read_sheet_if_given("--labels");
  return {context.read_table<float>("--matrix",
                                    {.samples = labels ? labels->samples : Names(), .features = features}),
          labels.get(), column, context.monitor()};
}

}  // namespace oncoloom::cae
