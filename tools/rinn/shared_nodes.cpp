#include "oncoloom/rinn/shared_nodes.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::rinn {
namespace {

struct Args {
  EnsembleFlags ensemble;
  SharedNodeOptions options;
};

void report_on(const SharedNodes& found, const Ensemble& ensemble, cli::Context& context) {
  const auto [lowest, highest] = std::ranges::minmax(found.thresholds);
  context.finding(
      fmt::format("{} sets of genes label a hidden unit in some of the {} models, and {} do so more often "
                  "than their controls (q < 0.05). The models' thresholds run from {:.2g} to {:.2g}.",
                  found.labels.size(), ensemble.models.size(),
                  std::ranges::count_if(found.labels, [](const SharedNode& label) { return label.q < 0.05; }),
                  lowest, highest));
  if (found.labels.empty()) {
    context.monitor().warn("no two genes of a pathway meet in a hidden unit");
    return;
  }
  context.figure("labels", "How many more models have each leading label than have a control's best.", [&] {
    report::Bars bars{"Models, beyond the controls' mean"};
    for (const SharedNode& label : cli::first(found.labels, 20)) {
      bars.names.push_back(listed(pick(ensemble.inputs, label.genes)));
      bars.values.push_back(static_cast<double>(label.models) - label.control_mean);
    }
    return svg(bars);
  });
}

}  // namespace

void add_shared_nodes(cli::Tool& tool) {
  cli::Command& command =
      tool.command("shared-nodes", "Count the models in which a pathway's genes meet in a hidden unit");
  auto& args = command.args<Args>();
  args.ensemble.add_to(command, 10, true);
  add_cut(command, args.options.cut);
  command.option("--controls", args.options.controls, cli::between(2, 1e6),
                 "Random gene sets for each pathway");
  command.option("--match", args.options.match_frequency,
                 cli::Choices<bool>{{"frequency", true}, {"none", false}},
                 "How a control gene resembles the one it stands for");
  command.paper_preset = [&] { args.options = {.controls = 30, .match_frequency = false}; };
  command.outputs = {"shared_nodes.tsv"};

  command.run = [&](cli::Context& context) {
    const Ensemble ensemble = args.ensemble.read(context);
    const run::Scheduler& scheduler = context.scheduler();
    const SharedNodes found = find_shared_nodes(ensemble, args.options, scheduler.random("controls"));
    report_on(found, ensemble, context);
    context.write_main([&](io::TsvWriter& out) {
      out.row("pathway", "label", "genes", "models", "control_mean", "control_sd", "p", "q", "carriers",
              "control_carriers");
      for (const SharedNode& label : found.labels) {
        out.row(ensemble.pathways.names[label.pathway], listed(pick(ensemble.inputs, label.genes)),
                label.genes.size(), label.models, label.control_mean, label.control_sd, label.p, label.q,
                label.carriers, label.control_carriers);
      }
    });
  };
}

}  // namespace oncoloom::rinn
