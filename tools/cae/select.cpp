#include "oncoloom/cae/select.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cae {
namespace {

void report_on(const Selection& selection, cli::Context& context) {
  const bool held_out = !std::isnan(selection.scores[0].held_out_mse);
  const auto errors = cli::each(selection.scores,
                                held_out ? &Selection::Score::held_out_mse : &Selection::Score::training_mse);
  const std::string rows = held_out ? "held-out" : "training";
  context.finding(
      fmt::format("The {} features rebuild the {} samples with a mean squared error of {:.3g}, beside {:.3g} "
                  "from greedy selection.",
                  selection.panel.size(), rows, errors[0], errors[1]));
  context.show("scores.tsv", "The panel beside its baselines");
  context.show("panel.tsv", "The panel");
  context.figure("scores", "The error on the " + rows + " samples; lower is better.", [&] {
    return svg(report::Bars{"Mean squared error", cli::each(selection.scores, &Selection::Score::selector),
                            errors, true});
  });
  if (selection.runs.size() < 2) return;
  context.figure("overlap", "How the panels of the first runs overlap.", [&] {
    const auto panels = cli::each(cli::first(selection.runs, 4), &Selection::Run::panel);
    return svg(report::Overlap{"Features", numbered_names("run ", panels.size()), panels});
  });
}

void write_results(Selection selection, cli::Context& context) {
  report_on(selection, context);
  context.keep_model(std::move(selection.model));
  context.keep("scores.tsv", [&](io::TsvWriter& out) {
    out.row("selector", "training_mse", "held_out_mse");
    for (const auto& score : selection.scores) {
      out.row(score.selector, score.training_mse, score.held_out_mse);
    }
  });
  context.keep("runs.tsv", [&](io::TsvWriter& out) {
    out.row("run", "distinct", "mean_max", "loss", "panel");
    std::size_t number = 0;
    for (const auto& run : selection.runs) {
      out.row(++number, run.distinct, run.mean_max, run.loss, cli::joined(run.panel, ","));
    }
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("rank", "feature", "frequency");
    std::size_t rank = 0;
    for (const auto& feature : selection.panel) out.row(++rank, feature.name, feature.frequency);
  });
}

}  // namespace

void add_select(cli::Tool& tool) {
  cli::Command& command = tool.command("select", "Select the features that rebuild the rest");
  auto& options = command.args<Options>();
  command.input("--matrix", "A numeric matrix, such as log expression").required();
  command.option("-k", options.k, cli::between(1, 5000), "Features in the panel").required();
  command.input("--labels", "A class for each sample, to stratify the held-out ones");
  command.takes_matrices();
  command.option("--runs", options.runs, cli::between(1, 1e5), "Autoencoders to train").may_change();
  command.option("--refine", options.refine, cli::at_least(0),
                 "Rounds of exchange search after each; 0 counts votes");
  command.option("--epochs", options.epochs, cli::at_least(1),
                 "Passes over the data; auto is about 1,600 steps");
  command.option("--batch", options.batch, cli::at_least(1), "Samples in a step");
  command.option("--hidden", options.hidden, cli::between(1, 10000), "Width of the decoder");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  command.option("--selector-lr", options.selector_lr, cli::positive,
                 "The selector's; auto is 150 / steps, or --lr for the paper");
  command.option("--rank", options.rank, cli::at_least(0),
                 "Rebuild N principal components; 0 for the features");
  command.option("--holdout", options.holdout, cli::between(0, 0.9),
                 "Share of samples that only score the panel");
  command.paper_preset = [&] { options = Options::paper(); };
  command.outputs = {"panel.tsv", "scores.tsv", "runs.tsv", cli::model_file};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    const auto labels = context.read_sheet_if_given("--labels");
    auto data = context.read_table<float>("--matrix", {.samples = labels ? labels->samples : Names()});
    write_results(select(std::move(data), labels.get(), options, context.scheduler()), context);
  };
}

}  // namespace oncoloom::cae
