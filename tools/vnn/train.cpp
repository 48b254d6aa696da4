#include "oncoloom/vnn/train.hpp"

#include "commands.hpp"
#include "oncoloom/io/drugcell.hpp"

namespace oncoloom::vnn {
namespace {

void run_training(const Options& options, cli::Context& context) {
  Inputs inputs{.responses = io::read_responses(context.input("--responses"), true, context.monitor())};
  inputs.genotypes = read_genotypes(context, inputs.responses);
  inputs.fingerprints = read_fingerprints(context, inputs.responses);
  inputs.ontology = io::read_ontology(context.input("--ontology"), context.monitor());
  if (context.has("--test"))
    inputs.test = io::read_responses(context.input("--test"), true, context.monitor());
  Result result = train(inputs, options, context.scheduler());

  context.keep_model(std::move(result.model));
  context.keep_history(result.history);
  context.keep("hierarchy.tsv", [&](io::TsvWriter& out) { write_ontology(out, result.survivors); });
  context.keep("predictions.tsv", [&](io::TsvWriter& out) {
    out.row("cell", "drug", "observed", "predicted");
    const Responses& test = result.test;
    for (std::size_t i = 0; i < test.cells.size(); ++i)
      out.row(test.cells[i], test.drugs[i], test.values[i], result.predicted[i]);
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("model", "pearson", "within_drug_pearson", "terms", "genes");
    for (const Score& score : result.scores)
      out.row(score.model, score.pearson, score.within_drug_pearson, score.terms, score.genes);
  });
}

}  // namespace

void add_train(cli::Tool& tool, bool prune) {
  cli::Command& command =
      prune ? tool.command("prune", "Train, prune the ontology to a few terms, and score")
            : tool.command("train", "Train the whole ontology and score it on held-out pairs");
  auto& options = command.args<Options>();
  if (prune) options = Options::pruning();
  command.input("--ontology", "Lines of: term, child, default; or term, gene, gene").required();
  command.input("--responses", "Lines of: cell line, drug, response").required();
  command.input("--test", "Responses to score; otherwise a share is held out");
  add_table_flags(command);
  command.option(
      "--epochs", options.epochs, cli::at_least(1),
      prune ? "Passes before pruning; auto is about 400 steps" : "Passes; auto is about 1,500 steps");
  command.option("--batch", options.batch, cli::at_least(2), "Pairs in a step");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  command.option("--holdout", options.holdout, cli::between(0, 0.9),
                 "Share of pairs to score, without --test");
  if (prune) {
    command.option("--max-terms", options.max_terms, cli::at_least(0),
                   "Prune until so few are left; 0 runs every round");
    command.option("--rounds", options.rounds, cli::at_least(1), "The most rounds of pruning and retraining");
    command.option("--round-epochs", options.round_epochs, cli::at_least(1),
                   "With the paper's preset: passes in each half of a round");
    command.option("--l0", options.l0, cli::not_negative,
                   "Penalty on each link from a gene, in the first round");
    command.option("--group-lasso", options.group_lasso, cli::not_negative,
                   "Penalty on the size of each link between terms, likewise");
  }
  command.paper_preset = [&options, prune] { options = Options::paper(prune); };
  command.outputs = {"scores.tsv", "predictions.tsv", "hierarchy.tsv", "history.tsv", cli::model_file};
  command.has_units = true;
  command.run = [&](cli::Context& context) { run_training(options, context); };
}

}  // namespace oncoloom::vnn
