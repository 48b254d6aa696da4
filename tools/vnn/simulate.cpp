#include "oncoloom/vnn/simulate.hpp"

#include "commands.hpp"

namespace oncoloom::vnn {

void add_simulate(cli::Tool& tool) {
  cli::Command& command =
      tool.command("simulate", "Write a screen driven by known pathways, and print their genes");
  auto& options = command.args<SimulationOptions>();
  command.option("--cells", options.cells, cli::between(1, 5e4), "Cell lines");
  command.option("--drugs", options.drugs, cli::between(1, 5e4), "Drugs, each tested on all of them");
  command.option("--pathways", options.pathways, cli::between(1, 1e4), "Leaf terms, of eight genes each");
  command.option("--drivers", options.drivers, cli::between(1, 1e4), "How many of those affect the response");
  command.outputs = {"truth.tsv", "ontology.tsv", "genotypes.tsv", "fingerprints.tsv", "responses.tsv"};
  command.simulates = true;

  command.run = [&](cli::Context& context) {
    const Simulation made = simulate(options, context.scheduler().random("simulation"));
    context.keep("ontology.tsv", [&](io::TsvWriter& out) { write_ontology(out, made.inputs.ontology); });
    context.keep_table("genotypes.tsv", made.inputs.genotypes, "cell");
    context.keep_table("fingerprints.tsv", made.inputs.fingerprints.value(), "drug");
    context.keep("responses.tsv", [&](io::TsvWriter& out) {
      const Pairs& all = made.inputs.responses;
      out.row("cell", "drug", "response");
      out.rows(all.size(), [&](io::TsvWriter& part, std::size_t i) {
        part.row(all.cell(i), all.drug(i), all.responses[i]);
      });
    });
    context.write_main([&](io::TsvWriter& out) { write_ontology(out, made.truth); });
  };
}

}  // namespace oncoloom::vnn
