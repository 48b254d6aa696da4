#include "oncoloom/learn/louvain.hpp"

namespace oncoloom::learn {
namespace {

struct Tie {
  Index node;
  double weight;
};

/// Each node's neighbours, with weights that sum to one over the graph. A merged node has a loop.
using Graph = std::vector<std::vector<Tie>>;

/// Sorts ties by node, and adds up those to the same one.
void add_up(std::vector<Tie>& ties) {
  std::ranges::sort(ties, {}, [](const Tie& tie) { return std::pair(tie.node, tie.weight); });
  std::size_t count = 0;
  for (const Tie tie : ties) {
    if (count > 0 && ties[count - 1].node == tie.node) {
      ties[count - 1].weight += tie.weight;
    } else {
      ties[count++] = tie;
    }
  }
  ties.resize(count);
}

std::vector<double> degrees_of(const Graph& graph) {
  std::vector<double> degrees(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const auto& [other, weight] : graph[node]) degrees[node] += weight;
  }
  return degrees;
}

/// Numbers the labels from zero, in order of appearance, and returns how many there are.
std::size_t renumber(Indices& labels) {
  Indices places(labels.size());  // from 1
  Index count = 0;
  for (Index& label : labels) {
    if (places[label] == 0) places[label] = ++count;
    label = places[label] - 1;
  }
  return count;
}

/// Moves each node to the neighbouring community that gains most, until none moves.
Indices move_nodes(const Graph& graph, Random& random) {
  const std::vector<double> degrees = degrees_of(graph);
  std::vector<double> totals = degrees;
  std::vector<double> ties(graph.size());  // of one node, by community
  Indices labels = all_indices(graph.size());
  const Indices order = random.permutation(graph.size());
  for (bool moved = true; std::exchange(moved, false);) {
    for (const Index node : order) {
      for (const auto& [other, weight] : graph[node]) ties[labels[other]] += other == node ? 0 : weight;
      totals[labels[node]] -= degrees[node];
      const auto gain = [&](Index label) { return ties[label] - totals[label] * degrees[node]; };
      Index best = labels[node];
      for (const auto& [other, weight] : graph[node]) {
        if (gain(labels[other]) > gain(best) + 1e-14) best = labels[other];
      }
      for (const auto& [other, weight] : graph[node]) ties[labels[other]] = 0;
      moved = std::exchange(labels[node], best) != best || moved;
      totals[best] += degrees[node];
    }
  }
  return labels;
}

Communities one_run(Graph graph, Random& random) {
  Communities found{all_indices(graph.size())};
  while (true) {
    Indices labels = move_nodes(graph, random);
    Graph merged(renumber(labels));
    if (merged.size() == graph.size()) break;
    for (std::size_t node = 0; node < graph.size(); ++node) {
      for (const auto& [other, weight] : graph[node]) merged[labels[node]].push_back({labels[other], weight});
    }
    std::ranges::for_each(merged, add_up);
    for (Index& label : found.of_node) label = labels[label];
    graph = std::move(merged);
  }
  const std::vector<double> degrees = degrees_of(graph);
  for (Index node = 0; node < graph.size(); ++node) {
    for (const auto& [other, weight] : graph[node]) found.modularity += other == node ? weight : 0;
    found.modularity -= degrees[node] * degrees[node];
  }
  return found;
}

}  // namespace

Communities louvain(std::size_t nodes, const std::vector<Link>& links, Random random) {
  constexpr int runs = 10;
  double total = 0;
  for (const Link& link : links) total += 2 * link.weight;
  Graph graph(nodes);
  for (const auto& [first, second, weight] : links) {
    graph[first].push_back({second, weight / total});
    graph[second].push_back({first, weight / total});
  }
  std::ranges::for_each(graph, add_up);
  Communities best = one_run(graph, random);
  for (int run = 1; run < runs; ++run) {
    Communities found = one_run(graph, random);
    if (found.modularity > best.modularity + 1e-12) best = std::move(found);
  }
  return best;
}

}  // namespace oncoloom::learn
