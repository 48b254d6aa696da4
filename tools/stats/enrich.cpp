#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"

namespace oncoloom::cohort {

void add_enrich(cli::Tool& tool) {
  cli::Command& command = tool.command("enrich", "Test whether a list of genes favours each set");
  command.input("--list", "The genes: a list, or a table with a gene or feature column").required();
  command.input("--gene-sets", "GMT, a table of sets and genes, or one list such as known drivers")
      .required();
  command.input("--universe", "Every gene that could have been listed: a list, or the matrix analysed")
      .required();
  command.outputs = {"enrichment.tsv"};

  command.run = [](cli::Context& context) {
    const Names list = context.read_names_if_given("--list", io::Listing::features);
    const Names universe = context.read_names_if_given("--universe", io::Listing::features);
    const std::vector<Enrichment> rows =
        enrich(list, io::read_gene_sets(context.input("--gene-sets"), context.monitor()), universe,
               context.monitor());

    context.finding(fmt::format("{} has {} of the listed genes, where chance gives {:.3g} (p = {:.2g}).",
                                rows[0].set, rows[0].overlap.size(), rows[0].expected, rows[0].p));
    context.figure("forest", "Odds ratios of the leading sets, with 95% intervals.", [&] {
      return svg(
          report::Forest{"Odds ratio", true, cli::each(cli::first(rows, 15), [](const Enrichment& row) {
                           return report::Forest::Row{row.set, row.odds_ratio.estimate, row.odds_ratio.low,
                                                      row.odds_ratio.high};
                         })});
    });
    summarise(context, rows);
    context.write_main([&](io::TsvWriter& out) {
      out.row("set", "size", "overlap", "expected", "odds_ratio", "ci_low", "ci_high", "p", "q", "genes");
      for (const Enrichment& row : rows) {
        out.row(row.set, row.size, row.overlap.size(), row.expected, row.odds_ratio.estimate,
                row.odds_ratio.low, row.odds_ratio.high, row.p, row.q,
                row.overlap.empty() ? "NA" : cli::joined(row.overlap, ","));
      }
    });
  };
}

}  // namespace oncoloom::cohort
