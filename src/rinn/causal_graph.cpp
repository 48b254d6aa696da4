#include "oncoloom/rinn/causal_graph.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/resources.hpp"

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

void include(std::span<const Word> more, std::span<Word> bits) {
  std::ranges::transform(bits, more, bits.begin(), std::bit_or());
}

/// Hidden nodes x inputs: those above each node, or only those that feed it.
BitMatrix ancestors(const CausalGraph& graph, bool only_parents = false) {
  BitMatrix above(graph.hidden.size(), graph.inputs);
  for (const auto& [from, to, weight] : graph.edges) {
    if (graph.is_output(to)) continue;
    if (graph.is_input(from)) {
      above.set(to - graph.inputs, from);
    } else if (!only_parents) {
      include(above.row(from - graph.inputs), above.row(to - graph.inputs));
    }
  }
  return above;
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
  const auto first_lost = levels.begin() + static_cast<std::ptrdiff_t>(budget);
  std::ranges::nth_element(levels, first_lost, std::greater());
  // Edges that hang by the same link stand or fall together.
  double lowest = infinity;
  for (const double level : std::span(levels).first(budget)) {
    if (level > *first_lost) lowest = std::min(lowest, level);
  }
  return lowest < infinity ? lowest : std::nextafter(*first_lost, infinity);
}

std::vector<Indices> CausalGraph::labels() const {
  const BitMatrix above = ancestors(*this);
  std::vector<Indices> all(hidden.size());
  for (std::size_t h = 0; h < all.size(); ++h) {
    for_each_one(above.row(h), [&](Index input) { all[h].push_back(input); });
  }
  return all;
}

std::vector<std::pair<Index, Index>> CausalGraph::upstream_pairs() const {
  const BitMatrix above = ancestors(*this);
  const BitMatrix parents = ancestors(*this, true);
  BitMatrix joining(hidden.size(), inputs);  // for each h1, the b that enter just below it
  for (const auto& [from, to, weight] : edges) {
    if (!is_input(from) && !is_output(to)) include(parents.row(to - inputs), joining.row(from - inputs));
  }
  for (std::size_t h = 0; h < hidden.size(); ++h) {
    std::ranges::transform(joining.row(h), above.row(h), joining.row(h).begin(),
                           [](Word entering, Word earlier) { return entering & ~earlier; });
  }
  const BitMatrix below = above.transposed();
  const auto for_each_upstream = [&](const auto& use) {
    for (Index a = 0; a < inputs; ++a) {
      if (compute::count_ones(below.row(a)) == 0) continue;
      std::vector<Word> later(words_for(inputs));
      for_each_one(below.row(a), [&](Index h) { include(joining.row(h), later); });
      use(a, later);
    }
  };
  std::size_t count = 0;
  for_each_upstream([&](Index, std::span<const Word> later) { count += compute::count_ones(later); });
  constexpr double call_bytes = 64;  // with what tallying the models' adds
  require_memory(call_bytes * static_cast<double>(count), "listing which alteration acts upstream of which",
                 "choose --genes, or raise --threshold");
  std::vector<std::pair<Index, Index>> pairs;
  pairs.reserve(count);
  for_each_upstream([&](Index a, std::span<const Word> later) {
    for_each_one(later, [&](Index b) { pairs.emplace_back(a, b); });
  });
  return pairs;
}

CausalGraph weight_graph(const Archive& model, double least) {
  const Description description = Description::load(model);
  const Architecture& shape = description.architecture;
  CausalGraph graph{.inputs = shape.inputs};
  for (std::size_t unit = 0; unit < shape.layers * shape.hidden; ++unit) {
    graph.hidden.push_back(description.unit_name(unit));
  }
  const auto add = [&](const Matrix<float>& weights, std::size_t rows, std::size_t from, std::size_t to) {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < weights.cols(); ++j) {
        if (weights(i, j) == 0 || std::abs(weights(i, j)) < least) continue;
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
