#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"

namespace oncoloom::cohort {
namespace {

constexpr std::size_t max_unlisted_pairs = 1000000;

struct Args {
  MatrixFlags matrix;
  CorrelateOptions options;
};

GroupTests tests_of(const std::vector<Edge>& edges, const Names& features, const Names& groups) {
  return cli::each(edges, [&](const Edge& edge) {
    return GroupTest{groups[edge.second], features[edge.first], edge.p, edge.q};
  });
}

void keep_graph(const std::vector<Edge>& edges, const Names& firsts, const Names& seconds,
                cli::Context& context) {
  report::Graph graph;
  for (const Edge& edge : cli::first(edges, 40)) {
    if (!(edge.q < 0.05)) continue;
    const std::string& second = seconds[edge.second];  // a name that both matrices have is two nodes
    const bool in_both = &firsts != &seconds && std::ranges::count(firsts, second) > 0;
    graph.edges.push_back({firsts[edge.first], in_both ? second + " (with)" : second, edge.r < 0});
  }
  context.keep_bytes("graph.dot", dot(graph));
  if (graph.edges.empty()) return;
  context.figure("graph", "Up to 40 of the strongest edges with q < 0.05. Dashed ones are negative.",
                 [&] { return svg(graph); });
}

void run_correlate(const Args& args, cli::Context& context) {
  const bool between = context.has("--with");
  FeatureTable unlisted;
  const FeatureTable table =
      args.matrix.read(context, between ? io::possible_samples(context.input("--with")) : Names(), &unlisted);
  const FeatureTable other =
      between ? read_features(context, "--with", {.samples = table.samples}) : FeatureTable();
  context.begin();
  const Correlations result = correlate(table, between ? &other : nullptr, args.options, context.monitor());
  const std::vector<Edge>& edges = result.edges;
  const Names& firsts = table.features;
  const Names& seconds = between ? other.features : table.features;

  if (between && context.has("--feature-list")) {
    const auto test_all = [&](const FeatureTable& some, Monitor& monitor) {
      if (some.features.empty()) return GroupTests();
      return tests_of(correlate(some, &other, {args.options.method}, monitor).edges, some.features, seconds);
    };
    keep_rates(
        context, "edges.tsv",
        [&](Monitor& monitor) {
          return args.options.filters() ? test_all(table, monitor) : tests_of(edges, firsts, seconds);
        },
        [&](Monitor& monitor) {
          return test_all(unlisted_features(unlisted, {}, max_unlisted_pairs / seconds.size()), monitor);
        });
  }
  if (!edges.empty() && !std::isnan(edges[0].q)) {
    context.finding(fmt::format("The strongest pair is {} and {} (r = {:.2f}, {}).", firsts[edges[0].first],
                                seconds[edges[0].second], edges[0].r, spell_p(edges[0].p)));
  }
  if (args.options.filters()) {
    context.announce(fmt::format("{} of {} tests pass --max-q and --min-r.", edges.size(), result.tests));
  } else {
    summarise(context, edges);
  }
  keep_graph(edges, firsts, seconds, context);
  context.write_main([&](io::TsvWriter& out) {
    out.row("feature_a", "feature_b", "n", "r", "p", "q");
    write_rows(out, edges, [&](io::TsvWriter& own, const Edge& edge) {
      own.row(firsts[edge.first], seconds[edge.second], edge.n, edge.r, edge.p, edge.q);
    });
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
      "--method", args.options.method,
      cli::Choices<Correlation>{{"spearman", Correlation::spearman}, {"pearson", Correlation::pearson}},
      "On ranks, or on values");
  command.option("--max-q", args.options.max_q, cli::between(0, 1), "Print only the edges with no larger q");
  command.option("--min-r", args.options.min_r, cli::between(0, 1), "And with no smaller |r|");
  command.outputs = {"edges.tsv", "graph.dot", "rates.tsv"};
  command.run = [&](cli::Context& context) { run_correlate(args, context); };
}

}  // namespace oncoloom::cohort
