#pragma once

#include <vector>

#include "loa/study.hpp"

namespace oncoloom::loa {

/// A gene's network. Variants with the same carriers have the same row, so each such group is one node.
struct Network {
  /// ln((J_case + epsilon) / (J_control + epsilon)), where J is the Jaccard index of two nodes' carriers;
  /// zero if either class has no carrier of the two.
  Matrix<float> loa;
  Indices node_of;             ///< For each variant. The commonest node is the first.
  std::vector<double> counts;  ///< For each node, its variants.

  /// Otherwise the gene is one module.
  [[nodiscard]] bool can_be_divided() const;
};

/// With its walks' sums.
[[nodiscard]] inline double network_bytes(double nodes) { return 4.25 * nodes * nodes; }

/// Of the kept variants, on the training half.
[[nodiscard]] Network build_network(const GeneData& gene, const Half& training, double epsilon);

/// Ten walks of ten variants from each variant, stepping in proportion to the positive LOA, or
/// anywhere from a variant that has none.
[[nodiscard]] Matrix<Index> random_walks(const Network& network, Random& random);

/// Variants as points. Those that must coincide share one.
struct Embedding {
  Matrix<double> points;       ///< Dimensions x points.
  std::vector<double> counts;  ///< For each point, its variants.
  Indices point_of;            ///< For each variant.

  /// Each variant's module, numbered by first variant.
  [[nodiscard]] Indices modules(std::size_t max_modules) const;
};

[[nodiscard]] Embedding embed_by_pca(const Network& network);
/// Takes the network by value, as it factorises exp(LOA) in the same memory.
[[nodiscard]] Embedding embed_by_nmf(Network network);
[[nodiscard]] Embedding embed_walks(const Matrix<Index>& walks, std::size_t variants, Random& random,
                                    Monitor& monitor);

}  // namespace oncoloom::loa
