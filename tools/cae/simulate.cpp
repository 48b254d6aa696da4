#include "oncoloom/cae/simulate.hpp"

#include "commands.hpp"

namespace oncoloom::cae {

void add_simulate(cli::Tool& tool) {
  cli::Command& command =
      tool.command("simulate", "Write a matrix with a known best panel, and print that panel");
  auto& options = command.args<SimulationOptions>();
  command.option("--samples", options.samples, cli::between(1, 1e6), "Samples");
  command.option("--features", options.features, cli::between(1, 1e6), "Features");
  command.option("--factors", options.factors, cli::between(1, 5000),
                 "Hidden factors, each with one clean marker");
  command.outputs = {"truth.tsv", "matrix.tsv", "labels.tsv"};
  command.simulates = true;

  command.run = [&](cli::Context& context) {
    const Simulation made = simulate(options, context.scheduler().random("simulation"));
    context.keep_table("matrix.tsv", made.matrix);
    context.keep("labels.tsv", [&](io::TsvWriter& out) {
      out.row("sample", "label");
      for (std::size_t i = 0; i < made.labels.size(); ++i) out.row(made.matrix.samples[i], made.labels[i]);
    });
    context.write_main([&](io::TsvWriter& out) {
      out.row("feature", "factor");
      for (std::size_t i = 0; i < made.markers.size(); ++i) out.row(made.markers[i], made.factors[i]);
    });
  };
}

}  // namespace oncoloom::cae
