#include "oncoloom/learn/louvain.hpp"

#include <map>

namespace oncoloom::learn {
namespace {

/// Each node's neighbours, with weights that sum to one over the graph. A merged node has a loop.
using Graph = std::vector<std::map<Index, double>>;

std::vector<double> degrees_of(const Graph& graph) {
  std::vector<double> degrees(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const auto& [other, weight] : graph[node]) degrees[node] += weight;
  }
  return degrees;
}

/// Numbers the labels from zero, in order of appearance, and returns how many there are.
std::size_t renumber(Indices& labels) {
  std::map<Index, Index> numbers;
  for (Index& label : labels) label = numbers.try_emplace(label, numbers.size()).first->second;
  return numbers.size();
}

/// Moves each node to the neighbouring community that gains most, until none moves.
Indices move_nodes(const Graph& graph, Random& random) {
  const std::vector<double> degrees = degrees_of(graph);
  std::vector<double> totals = degrees;
  Indices labels = all_indices(graph.size());
  const Indices order = random.permutation(graph.size());
  for (bool moved = true; std::exchange(moved, false);) {
    for (const Index node : order) {
      std::map<Index, double> ties{{labels[node], 0}};
      for (const auto& [other, weight] : graph[node]) ties[labels[other]] += other == node ? 0 : weight;
      totals[labels[node]] -= degrees[node];
      const auto gain = [&](Index label) { return ties.at(label) - totals[label] * degrees[node]; };
      for (const auto& [label, weight] : ties) {
        if (gain(label) <= gain(labels[node]) + 1e-14) continue;
        labels[node] = label;
        moved = true;
      }
      totals[labels[node]] += degrees[node];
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
      for (const auto& [other, weight] : graph[node]) merged[labels[node]][labels[other]] += weight;
    }
    for (Index& label : found.of_node) label = labels[label];
    graph = std::move(merged);
  }
  const std::vector<double> degrees = degrees_of(graph);
  for (Index node = 0; node < graph.size(); ++node) {
    found.modularity += graph[node][node] - degrees[node] * degrees[node];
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
    graph[first][second] += weight / total;
    graph[second][first] += weight / total;
  }
  Communities best = one_run(graph, random);
  for (int run = 1; run < runs; ++run) {
    Communities found = one_run(graph, random);
    if (found.modularity > best.modularity + 1e-12) best = std::move(found);
  }
  return best;
}

}  // namespace oncoloom::learn
