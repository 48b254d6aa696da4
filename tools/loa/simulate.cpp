#include "oncoloom/loa/simulate.hpp"

#include "commands.hpp"

namespace oncoloom::loa {

void add_simulate(cli::Tool& tool) {
  cli::Command& command = tool.command("simulate", "Write a cohort with planted modules, and print them");
  auto& options = command.args<SimulationOptions>();
  command.option("--samples", options.samples, cli::between(4, 1e6), "People");
  command.option("--genes", options.genes, cli::between(1, 1e5), "Genes");
  command.option("--variants", options.variants, cli::between(1, 1e5), "Variants in each");
  command.option("--planted", options.planted, cli::at_least(0), "Genes with a module that raises the risk");
  command.option("--odds-ratio", options.odds_ratio, cli::positive, "Of each such module");
  command.outputs = {"truth.tsv", "cohort.bed", "cohort.bim", "cohort.fam", "genes.bed", "phenotypes.tsv"};
  command.simulates = true;

  command.run = [&](cli::Context& context) {
    const Simulation made = simulate(options, context.scheduler().random("simulation"));
    context.keep_bytes("cohort.bed", made.bed);
    context.keep("cohort.bim", [&](io::TsvWriter& out) {
      for (std::size_t v = 0; v < made.variants.size(); ++v) {
        const io::Variant variant = made.variants[v];
        out.row(variant.chromosome, variant.id, 0, variant.position, variant.alt, variant.ref);
      }
    });
    context.keep("cohort.fam", [&](io::TsvWriter& out) {
      for (const auto& sample : made.samples) out.row(0, sample, 0, 0, 0, -9);
    });
    context.keep("genes.bed", [&](io::TsvWriter& out) {
      for (const auto& [name, spans, listed] : made.genes) {
        out.row(spans[0].chromosome, spans[0].first - 1, spans[0].last, name);
      }
    });
    context.keep("phenotypes.tsv", [&](io::TsvWriter& out) {
      out.row("FID", "IID", "planted", "confounded", "ancestry");
      for (std::size_t i = 0; i < made.samples.size(); ++i) {
        out.row(0, made.samples[i], made.planted_trait[i] ? 2 : 1, made.confounded_trait[i] ? 2 : 1,
                made.ancestry[i]);
      }
    });
    context.write_main([&](io::TsvWriter& out) {
      out.row("gene", "odds_ratio", "variants");
      for (const auto& planted : made.truth) {
        out.row(planted.gene, options.odds_ratio, cli::joined(planted.variants, ","));
      }
    });
  };
}

}  // namespace oncoloom::loa
