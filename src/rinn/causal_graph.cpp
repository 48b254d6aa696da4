#include "oncoloom/rinn/causal_graph.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace oncoloom::rinn {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// For each edge, the highest threshold that it survives: the weakest link of its best path from the
/// alterations. Zero if there is none.
std::vector<double> survival(const CausalGraph& graph, const Indices& alterations) {
  std::vector<double> of_node(graph.inputs + graph.hidden.size());
  for (const Index input : alterations) of_node[input] = infinity;
  std::vector<double> of_edge;
  for (const auto& [from, to, weight] : graph.edges) {
    const double level = of_edge.emplace_back(std::min(of_node[from], std::abs(weight)));
    if (!graph.is_output(to)) of_node[to] = std::max(of_node[to], level);
  }
  return of_edge;
}

}  // namespace

CausalGraph CausalGraph::cut(const Indices& alterations, double threshold) const {
  const std::vector<double> levels = survival(*this, alterations);
  const auto stays = [&](Index e) { return levels[e] > 0 && levels[e] >= threshold; };
  return {inputs, hidden, pick(edges, indices_where(edges.size(), stays))};
}

double CausalGraph::threshold_for(const Indices& alterations, std::size_t budget) const {
  std::vector<double> levels = survival(*this, alterations);
  levels = pick(
      levels, indices_where(edges.size(), [&](Index e) { return levels[e] > 0 && !is_output(edges[e].to); }));
  if (levels.size() <= budget) return 0;
  std::ranges::sort(levels, std::greater());
  // Edges that hang by the same link stand or fall together.
  const auto first_lost = std::ranges::find(levels, levels[budget]);
  return first_lost == levels.begin() ? std::nextafter(*first_lost, infinity) : *(first_lost - 1);
}

std::vector<Indices> CausalGraph::labels() const {
  BitMatrix above(hidden.size(), inputs);
  for (const auto& [from, to, weight] : edges) {
    if (is_output(to)) continue;
    const std::span<Word> label = above.row(to - inputs);
    if (is_input(from)) {
      set_bit(label, from);
    } else {
      std::ranges::transform(label, above.row(from - inputs), label.begin(), std::bit_or());
    }
  }
  std::vector<Indices> all(hidden.size());
  for (std::size_t h = 0; h < all.size(); ++h) {
    for_each_one(above.row(h), [&](Index input) { all[h].push_back(input); });
  }
  return all;
}

std::vector<std::pair<Index, Index>> CausalGraph::upstream_pairs() const {
  const std::vector<Indices> above = labels();
  std::vector<Indices> direct(hidden.size());
  BitMatrix called(inputs, inputs);
  for (const auto& [from, to, weight] : edges) {
    if (is_output(to)) continue;
    if (is_input(from)) {
      direct[to - inputs].push_back(from);
      continue;
    }
    const Indices& earlier = above[from - inputs];
    for (const Index b : direct[to - inputs]) {
      if (std::ranges::binary_search(earlier, b)) continue;
      for (const Index a : earlier) called.set(a, b);
    }
  }
  std::vector<std::pair<Index, Index>> pairs;
  for (Index a = 0; a < inputs; ++a) for_each_one(called.row(a), [&](Index b) { pairs.emplace_back(a, b); });
  return pairs;
}

CausalGraph weight_graph(const Archive& model) {
  const Description description = Description::load(model);
  const Architecture& shape = description.architecture;
  CausalGraph graph{.inputs = shape.inputs};
  for (std::size_t unit = 0; unit < shape.layers * shape.hidden; ++unit) {
    graph.hidden.push_back(description.unit_name(unit));
  }
  const auto add = [&](const Matrix<float>& weights, std::size_t rows, std::size_t from, std::size_t to) {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < weights.cols(); ++j) {
        if (weights(i, j) == 0) continue;
        graph.edges.push_back({static_cast<Index>(from + i), static_cast<Index>(to + j), weights(i, j)});
      }
    }
  };
  const std::size_t fed = shape.hidden * (shape.arch == Arch::rinn ? shape.layers : 1);
  add(model.array<float>("input.bits", shape.inputs, fed), shape.inputs, 0, shape.inputs);
  for (std::size_t l = 1; l <= shape.layers; ++l) {
    const std::size_t next = shape.inputs + l * shape.hidden;
    add(l < shape.layers
            ? model.array<float>("hidden." + std::to_string(l + 1), shape.hidden, shape.hidden)
            : model.array<float>("output.weights", shape.hidden + shape.covariates, shape.outputs),
        shape.hidden, next - shape.hidden, next);
  }
  return graph;
}

}  // namespace oncoloom::rinn
