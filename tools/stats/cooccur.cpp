#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"

namespace oncoloom::cohort {
namespace {

struct Args {
  MatrixFlags matrix;
  std::size_t top = 200;
};

/// Positive for co-occurrence, and negative for exclusivity.
double direction(const stats::TwoByTwo& t) {
  return static_cast<double>(t.a) * t.d - static_cast<double>(t.b) * t.c;
}

std::string_view tendency(const Cooccurrence& row) {
  return direction(row.counts) > 0 ? "co-occurring" : direction(row.counts) < 0 ? "exclusive" : "NA";
}

std::string draw_pairs(const std::vector<Cooccurrence>& rows, const Names& features) {
  constexpr std::size_t most = 20;
  Indices genes;
  for (const Cooccurrence& row : rows) {
    if (genes.size() == most) break;
    for (const Index gene : {row.first, row.second}) {
      if (genes.size() < most && std::ranges::count(genes, gene) == 0) genes.push_back(gene);
    }
  }
  Indices places(features.size(), absent);
  for (Index i = 0; i < genes.size(); ++i) places[genes[i]] = i;
  report::Heatmap heatmap{"Signed −log10 p", pick(features, genes), pick(features, genes),
                          Matrix<double>(genes.size(), genes.size())};
  for (const Index i : all_indices(genes.size())) heatmap.values(i, i) = not_available;
  for (const Cooccurrence& row : rows) {
    const Index i = places[row.first];
    const Index j = places[row.second];
    if (i != absent && j != absent) {
      heatmap.values(i, j) = heatmap.values(j, i) =
          std::copysign(std::log10(std::max(row.p, 1e-300)), direction(row.counts));
    }
  }
  return svg(heatmap);
}

}  // namespace

void add_cooccur(cli::Tool& tool) {
  cli::Command& command =
      tool.command("cooccur", "Test each pair of genes for co-occurrence and mutual exclusivity");
  auto& args = command.args<Args>();
  args.matrix.add_to(command, "A 0/1 matrix or a MAF");
  command.option("--top", args.top, cli::at_least(2), "Test the N most altered genes");
  command.outputs = {"pairs.tsv"};

  command.run = [&](cli::Context& context) {
    const FeatureTable table = args.matrix.read(context);
    context.begin();
    const std::vector<Cooccurrence> rows = cooccur(table, args.top, context.monitor());
    const Names& genes = table.features;

    if (!std::isnan(rows[0].p)) {
      context.finding(fmt::format(
          "The strongest pair is {} and {} ({}, {}). Tumours with many mutations make most pairs co-occur.",
          genes[rows[0].first], genes[rows[0].second], tendency(rows[0]), spell_p(rows[0].p)));
    }
    context.figure("pairs", "The genes of the leading pairs: orange co-occur, and blue exclude each other.",
                   [&] { return draw_pairs(rows, genes); });
    summarise(context, rows);
    context.write_main([&](io::TsvWriter& out) {
      out.row("feature_a", "feature_b", "both", "only_a", "only_b", "neither", "odds_ratio", "ci_low",
              "ci_high", "p", "q", "tendency");
      write_rows(out, rows, [&](io::TsvWriter& own, const Cooccurrence& row) {
        const stats::OddsRatio ratio = stats::odds_ratio({&row.counts, 1});
        own.row(genes[row.first], genes[row.second], row.counts.a, row.counts.b, row.counts.c, row.counts.d,
                ratio.estimate, ratio.low, ratio.high, row.p, row.q, tendency(row));
      });
    });
  };
}

}  // namespace oncoloom::cohort
