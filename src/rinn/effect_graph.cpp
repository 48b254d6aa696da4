#include <algorithm>
#include <array>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/rinn/causal_graph.hpp"

namespace oncoloom::rinn {
namespace {

/// The genes that an alteration or a node changes, each with its direction. They are judged beside its own
/// largest effect, so that a rare alteration, whose effects the penalty has shrunk, is not taken for one
/// further downstream.
class Targets {
 public:
  explicit Targets(std::span<const float> effects) : sets_(2, 2 * effects.size()) {
    const float peak = peak_of(effects);
    for (std::size_t gene = 0; gene < effects.size(); ++gene) {
      const std::size_t bit = 2 * gene + (effects[gene] < 0 ? 1 : 0);
      if (std::abs(effects[gene]) > clear_share * peak) sets_.set(clear, bit);
      if (std::abs(effects[gene]) > likely_share * peak) sets_.set(likely, bit);
    }
    for (const Row row : {clear, likely}) sizes_[row] = compute::count_ones(sets_.row(row));
  }

  [[nodiscard]] std::size_t size() const { return sizes_[clear]; }
  /// Ascending.
  [[nodiscard]] Indices genes() const {
    Indices all;
    for_each_one(sets_.row(clear), [&](Index bit) { all.push_back(bit / 2); });
    return all;
  }
  [[nodiscard]] bool has(std::size_t gene) const {
    return sets_(clear, 2 * gene) || sets_(clear, 2 * gene + 1);
  }
  /// The second, lower bar keeps a gene near the first from deciding the answer.
  [[nodiscard]] bool covers(const Targets& other) const {
    return 10 * sizes_[likely] >= 9 * other.size() &&
           10 * std::size_t{compute::count_shared(sets_.row(likely), other.sets_.row(clear))} >=
               9 * other.size();
  }
  /// One or two genes can fall among many by chance, as the amplified gene's own expression may.
  [[nodiscard]] bool lies_above(const Targets& other) const {
    const double share = static_cast<double>(sizes_[likely]) / static_cast<double>(sets_.cols());
    return covers(other) && !other.covers(*this) && std::pow(share, other.size()) < 0.05;
  }

 private:
  static constexpr float clear_share = 0.4F;
  static constexpr float likely_share = 0.3F;
  enum Row : unsigned char { clear, likely };

  BitMatrix sets_;
  std::array<std::size_t, 2> sizes_{};
};

struct Node {
  Indices members;             ///< Rows of the effects.
  std::vector<float> effects;  ///< Their mean.
  Targets targets;
};

/// Largest first, which puts every node before those below it.
std::vector<Node> group_alike(const Matrix<float>& effects) {
  std::vector<Node> nodes;
  for (Index row = 0; row < effects.rows(); ++row) {
    const Targets own(effects.row(row));
    if (own.size() == 0) continue;
    const auto alike = std::ranges::find_if(
        nodes, [&](const Node& node) { return node.targets.covers(own) && own.covers(node.targets); });
    (alike == nodes.end() ? nodes.emplace_back(Node{{}, {}, own}) : *alike).members.push_back(row);
  }
  for (Node& node : nodes) {
    node.effects.resize(effects.cols());
    for (const Index row : node.members) {
      for (std::size_t gene = 0; gene < effects.cols(); ++gene) {
        node.effects[gene] += effects(row, gene) / static_cast<float>(node.members.size());
      }
    }
    node.targets = Targets(node.effects);
  }
  std::ranges::stable_sort(nodes, std::greater(), [](const Node& node) { return node.targets.size(); });
  return nodes;
}

/// The mean size of `effects` on some targets.
double strength(std::span<const float> effects, const Targets& targets) {
  double sum = 0;
  for (const Index gene : targets.genes()) sum += std::abs(effects[gene]);
  return sum / static_cast<double>(targets.size());
}

}  // namespace

Matrix<float> effects_of(const Archive& model, const Indices& inputs) {
  const Architecture shape = Description::load(model).architecture;
  const compute::Tensor shifts(
      model.array<float>("carrier_shifts", shape.inputs, shape.hidden).select_rows(inputs));
  const compute::Tensor weights(
      model.array<float>("output.weights", shape.hidden + shape.covariates, shape.outputs));
  const compute::Tensor effects(inputs.size(), shape.outputs);
  compute::multiply(shifts, weights.top(shape.hidden), effects);
  return compute::download(effects);
}

std::vector<double> effect_bounds(const Archive& model, const Indices& inputs) {
  const std::size_t hidden = model.count("hidden");
  const auto& shifts = model.array<float>("carrier_shifts", model.list("inputs").size(), hidden);
  std::vector<double> peaks;
  for (std::size_t h = 0; h < hidden; ++h)
    peaks.push_back(peak_of(model.array<float>("output.weights").row(h)));
  std::vector<double> bounds(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (std::size_t h = 0; h < hidden; ++h) bounds[i] += std::abs(shifts(inputs[i], h)) * peaks[h];
  }
  return bounds;
}

CausalGraph effect_graph(const Matrix<float>& effects, const Indices& alterations, std::size_t inputs) {
  const std::vector<Node> nodes = group_alike(effects);
  CausalGraph graph{inputs, numbered_names("node", nodes.size())};
  const auto number = [&](std::size_t node) { return static_cast<Index>(inputs + node); };
  BitMatrix below(nodes.size(), nodes.size());
  for (std::size_t a = nodes.size(); a-- > 0;) {
    const Node& node = nodes[a];
    for (const Index row : node.members) {
      graph.edges.push_back({alterations[row], number(a), strength(effects.row(row), node.targets)});
    }
    // An edge that a longer path implies is left out, to a node or to a gene.
    Indices own_genes = node.targets.genes();
    for (std::size_t b = a + 1; b < nodes.size(); ++b) {
      const Targets& lower = nodes[b].targets;
      if (!below(a, b) && node.targets.lies_above(lower)) {
        graph.edges.push_back({number(a), number(b), strength(node.effects, lower)});
        below.set(a, b);
        std::ranges::transform(below.row(a), below.row(b), below.row(a).begin(), std::bit_or());
      }
      if (below(a, b)) std::erase_if(own_genes, [&](Index gene) { return lower.has(gene); });
    }
    for (const Index gene : own_genes) {
      graph.edges.push_back({number(a), number(nodes.size() + gene), node.effects[gene]});
    }
  }
  std::ranges::sort(graph.edges, {}, [](const auto& edge) { return std::pair(edge.from, edge.to); });
  return graph;
}

}  // namespace oncoloom::rinn
