#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"

namespace oncoloom::cohort {
namespace {

/// Links each set to its listed genes: with a table of drugs and genes for the sets, a drug network.
void keep_network(const std::vector<Enrichment>& rows, const Names& list, cli::Context& context) {
  constexpr std::size_t most_drawn = 60;
  std::vector<bool> linked(list.size());
  for (const Enrichment& row : rows) {
    for (const Index gene : row.overlap) linked[gene] = true;
  }
  const Names genes = pick(list, indices_where(list.size(), [&](Index gene) { return linked[gene]; }));
  const NameIndex index(genes);
  report::Graph graph;
  for (const Enrichment& row : rows) {
    const std::string node = index.find(row.set) != absent ? row.set + " (set)" : row.set;
    for (const Index gene : row.overlap) graph.edges.push_back({node, list[gene]});
  }
  context.keep("edges.tsv", [&](io::TsvWriter& out) {
    out.row("set", "gene", "q");
    write_rows(out, rows, [&](io::TsvWriter& own, const Enrichment& row) {
      for (const Index gene : row.overlap) own.row(row.set, list[gene], row.q);
    });
  });
  context.keep_bytes("graph.dot", dot(graph));
  if (rows.size() < 2 || genes.empty()) return;
  context.finding(fmt::format("{} of the listed genes are in some set, with {} links in all.", genes.size(),
                              graph.edges.size()));
  graph.edges = cli::first(graph.edges, most_drawn);
  context.figure("graph",
                 fmt::format("The first {} links of the leading sets to listed genes.", graph.edges.size()),
                 [&] { return svg(graph); });
}

}  // namespace

void add_enrich(cli::Tool& tool) {
  cli::Command& command = tool.command("enrich", "Test whether a list of genes favours each set");
  command.input("--feature-list,--list", "The genes: a list, or a table with a gene or feature column")
      .required();
  command.input("--gene-sets", "GMT, a table of sets and genes, or one list such as known drivers")
      .required();
  command.input("--universe", "Every gene that could have been listed: a list, or the matrix analysed")
      .required();
  command.outputs = {"enrichment.tsv", "edges.tsv", "graph.dot"};

  command.run = [](cli::Context& context) {
    const Names list = distinct(context.read_names_if_given("--list", io::Listing::features));
    const Names universe = context.read_names_if_given("--universe", io::Listing::features);
    const std::vector<Enrichment> rows =
        enrich(list, io::read_gene_sets(context.input("--gene-sets"), context.monitor()), universe,
               context.monitor());

    context.finding(fmt::format("{} has {} of the listed genes, where chance gives {:.3g} ({}).", rows[0].set,
                                rows[0].overlap.size(), rows[0].expected, spell_p(rows[0].p)));
    context.figure("forest", "Odds ratios of the leading sets, with 95% intervals.", [&] {
      return svg(
          report::Forest{"Odds ratio", true, cli::each(cli::first(rows, 15), [](const Enrichment& row) {
                           return report::Forest::Row{row.set, row.odds_ratio.estimate, row.odds_ratio.low,
                                                      row.odds_ratio.high};
                         })});
    });
    if (context.keeps()) keep_network(rows, list, context);
    summarise(context, rows);
    context.write_main([&](io::TsvWriter& out) {
      out.row("set", "size", "overlap", "expected", "odds_ratio", "ci_low", "ci_high", "p", "q", "genes",
              "listed_rate", "unlisted_rate", "simpson", "jaccard", "bonferroni");
      write_rows(out, rows, [&](io::TsvWriter& own, const Enrichment& row) {
        own.row(row.set, row.size, row.overlap.size(), row.expected, row.odds_ratio.estimate,
                row.odds_ratio.low, row.odds_ratio.high, row.p, row.q,
                row.overlap.empty() ? "NA" : cli::joined(pick(list, row.overlap), ","), row.listed_rate,
                row.unlisted_rate, row.simpson, row.jaccard, row.bonferroni);
      });
    });
  };
}

}  // namespace oncoloom::cohort
