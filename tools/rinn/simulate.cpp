#include "oncoloom/rinn/simulate.hpp"

#include "commands.hpp"

namespace oncoloom::rinn {

void add_simulate(cli::Tool& tool) {
  cli::Command& command =
      tool.command("simulate", "Write a cohort driven by known pathways, and print their edges");
  auto& options = command.args<SimulationOptions>();
  command.option("--samples", options.samples, cli::between(1, 1e6), "Tumours");
  command.option("--inputs", options.inputs, cli::between(1, 1e5), "Genes that can be altered");
  command.option("--outputs", options.outputs, cli::between(1, 1e5), "Genes whose expression can change");
  command.option("--pathways", options.pathways, cli::between(1, 1e4), "Hidden pathways between them");
  command.option(
      "--topology", options.topology,
      cli::Choices<Topology>{{"pairs", Topology::pairs}, {"hubs", Topology::hubs}, {"tree", Topology::tree}},
      "How the pathways lead to each other");
  command.option("--passengers", options.passengers, cli::between(0, 1e5),
                 "Further alterations, which do nothing");
  command.option("--noise", options.noise, cli::between(0, 0.5), "Chance that a gene defies its pathway");
  command.outputs = {"truth.tsv", "sga.tsv", "deg.tsv", "pathways.gmt"};
  command.simulates = true;

  command.run = [&](cli::Context& context) {
    const Simulation made = simulate(options, context.scheduler().random("simulation"));
    context.keep_table("sga.tsv", made.sga);
    context.keep_table("deg.tsv", made.deg);
    context.keep("pathways.gmt", [&](io::TsvWriter& out) {
      for (const GeneSet& pathway : made.pathways) {
        out.cell(pathway.name);
        out.cell("simulated");
        for (const std::string& gene : pathway.genes) out.cell(gene);
        out.end_row();
      }
    });
    context.write_main([&](io::TsvWriter& out) {
      out.row("from", "to");
      for (const auto& edge : made.truth) out.row(edge.from, edge.to);
    });
  };
}

}  // namespace oncoloom::rinn
