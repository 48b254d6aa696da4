#pragma once

#include <string>
#include <vector>

#include "oncoloom/rinn/ensemble.hpp"

namespace oncoloom::rinn {

/// Alterations lead to hidden nodes, and those to further hidden nodes and to genes.
///
/// Nodes are numbered in one run: every input of the model, the hidden nodes from the top down, and every
/// output. An edge always leads to a higher number.
struct CausalGraph {
  struct Edge {
    Index from = 0;
    Index to = 0;
    double weight = 0;
  };
  std::size_t inputs = 0;
  Names hidden;
  std::vector<Edge> edges;  ///< Sorted by `from`, and then by `to`.

  [[nodiscard]] bool is_input(Index node) const { return node < inputs; }
  [[nodiscard]] bool is_output(Index node) const { return node >= inputs + hidden.size(); }

  /// The edges of at least this |weight| that such edges connect to the `alterations`, which are ascending.
  [[nodiscard]] CausalGraph cut(const Indices& alterations, double threshold) const;
  /// The lowest threshold that leaves at most `budget` edges into hidden nodes.
  [[nodiscard]] double threshold_for(const Indices& alterations, std::size_t budget) const;
  /// For each hidden node, the alterations above it, ascending.
  [[nodiscard]] std::vector<Indices> labels() const;
  /// The pairs (a, b), sorted, with a -> ... -> h1 -> h2 <- b where b is not above h1.
  [[nodiscard]] std::vector<std::pair<Index, Index>> upstream_pairs() const;
};

/// The paper's reading: a node for each hidden unit, and an edge for each weight of at least this size.
[[nodiscard]] CausalGraph weight_graph(const Archive& model, double least = 0);

/// inputs x outputs: by how much an alteration changes each gene's log-odds in its carriers.
[[nodiscard]] Matrix<float> effects_of(const Archive& model, const Indices& inputs);
/// For each of `inputs`, what none of those effects can exceed. It costs far less than they do.
[[nodiscard]] std::vector<double> effect_bounds(const Archive& model, const Indices& inputs);

/// The reading by nested effects: alterations that change the same genes share a node, and one node is
/// above another if it changes that one's genes and more. `effects` has a row for each of `alterations`,
/// the best supported first.
[[nodiscard]] CausalGraph effect_graph(const Matrix<float>& effects, const Indices& alterations,
                                       std::size_t inputs);

}  // namespace oncoloom::rinn
