#include "oncoloom/cevae/simulate.hpp"

#include "commands.hpp"

namespace oncoloom::cevae {

void add_simulate(cli::Tool& tool) {
  cli::Command& command =
      tool.command("simulate", "Write a confounded cohort, and print each gene's true effect");
  auto& options = command.args<SimulationOptions>();
  command.option("--samples", options.samples, cli::between(1, 1e6), "Tumours");
  command.option("--proxies", options.proxies, cli::between(0, 1e5),
                 "Passenger genes, which reveal the confounder");
  command.option("--effect", options.effect, cli::between(-20, 20), "The driver's true effect");
  command.option("--confounding", options.confounding, cli::between(-5, 5),
                 "The confounder's effect on the outcome");
  command.option("--driver-logit", options.driver_logit, cli::between(-10, 10),
                 "The log odds of the driver's mutation in an average tumour");
  command.option("--proxy-strength", options.proxy_strength, cli::between(-5, 5),
                 "The confounder's effect on a passenger's log odds");
  command.outputs = {"truth.tsv", "mutations.tsv", "outcome.tsv", "expression.tsv", "gene_sets.gmt"};
  command.simulates = true;

  command.run = [&](cli::Context& context) {
    const Simulation made = simulate(options, context.scheduler().random("simulation"));
    context.keep_table("mutations.tsv", made.mutations);
    context.keep_table("outcome.tsv", made.outcome);
    context.keep_table("expression.tsv", made.expression);
    context.keep("gene_sets.gmt", [&](io::TsvWriter& out) {
      out.cell(made.pathway.name);
      out.cell("simulated");
      for (const auto& gene : made.pathway.genes) out.cell(gene);
      out.end_row();
    });
    context.write_main([&](io::TsvWriter& out) {
      out.row("gene", "effect");
      const Names& genes = made.mutations.features;
      for (std::size_t j = 0; j < genes.size(); ++j) out.row(genes[j], j == 0 ? options.effect : 0.0);
    });
  };
}

}  // namespace oncoloom::cevae
