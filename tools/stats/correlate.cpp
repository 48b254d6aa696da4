#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"

namespace oncoloom::cohort {
namespace {

constexpr std::size_t max_unlisted_pairs = 1000000;

struct Args {
  MatrixFlags matrix;
  Correlation method = Correlation::spearman;
  double max_q = 1;
  double min_r = 0;
};

GroupTests tests_of(const std::vector<Edge>& edges, const Names& features, const Names& groups) {
  return cli::each(edges, [&](const Edge& edge) {
    return GroupTest{groups[edge.second], features[edge.first], edge.p, edge.q};
  });
}

void run_correlate(const Args& args, cli::Context& context) {
  const bool between = context.has("--with");
  Table<double> unlisted;
  const Table<double> table =
      args.matrix.read(context, between ? io::possible_samples(context.input("--with")) : Names(), &unlisted);
  const Table<double> other =
      between ? context.read_table<double>("--with", {.samples = table.samples}) : Table<double>();
  context.begin();
  std::vector<Edge> edges = correlate(table, between ? &other : nullptr, args.method, context.monitor());
  const Names& firsts = table.features;
  const Names& seconds = between ? other.features : table.features;

  if (between && context.has("--feature-list")) {
    keep_rates(
        context, "edges.tsv", [&] { return tests_of(edges, firsts, seconds); },
        [&](Monitor& monitor) {
          const Table<double> some = unlisted_features(unlisted, {}, max_unlisted_pairs / seconds.size());
          if (some.features.empty()) return GroupTests();
          return tests_of(correlate(some, &other, args.method, monitor), some.features, seconds);
        });
  }
  context.finding(fmt::format("The strongest pair is {} and {} (r = {:.2f}, p = {:.2g}).",
                              firsts[edges[0].first], seconds[edges[0].second], edges[0].r, edges[0].p));
  summarise(context, edges);
  std::erase_if(edges, [&](const Edge& edge) {
    return std::isnan(edge.q) ? args.max_q < 1 || args.min_r > 0
                              : edge.q > args.max_q || std::abs(edge.r) < args.min_r;
  });
  report::Graph graph;
  for (const Edge& edge : cli::first(edges, 40)) {
    if (!(edge.q < 0.05)) continue;
    const std::string& second = seconds[edge.second];  // a name that both matrices have is two nodes
    const bool in_both = between && std::ranges::count(firsts, second) > 0;
    graph.edges.push_back({firsts[edge.first], in_both ? second + " (with)" : second, edge.r < 0});
  }
  context.keep_bytes("graph.dot", dot(graph));
  if (!graph.edges.empty()) {
    context.figure("graph", "Up to 40 of the strongest edges with q < 0.05. Dashed ones are negative.",
                   [&] { return svg(graph); });
  }
  context.write_main([&](io::TsvWriter& out) {
    out.row("feature_a", "feature_b", "n", "r", "p", "q");
    for (const Edge& edge : edges) {
      out.row(firsts[edge.first], seconds[edge.second], edge.n, edge.r, edge.p, edge.q);
    }
  });
}

}  // namespace

void add_correlate(cli::Tool& tool) {
  cli::Command& command =
      tool.command("correlate", "Correlate each pair of features, within a matrix or between two");
  auto& args = command.args<Args>();
  args.matrix.add_to(command, "A numeric matrix");
  command.input("--with", "A second matrix, such as drug responses");
  command.option(
      "--method", args.method,
      cli::Choices<Correlation>{{"spearman", Correlation::spearman}, {"pearson", Correlation::pearson}},
      "On ranks, or on values");
  command.option("--max-q", args.max_q, cli::between(0, 1), "Print only the edges with no larger q");
  command.option("--min-r", args.min_r, cli::between(0, 1), "And with no smaller |r|");
  command.outputs = {"edges.tsv", "graph.dot", "rates.tsv"};
  command.run = [&](cli::Context& context) { run_correlate(args, context); };
}

}  // namespace oncoloom::cohort
