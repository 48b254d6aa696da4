#pragma once

#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::loa {

/// A gene's network. Variants with the same carriers have the same row, so each such group is one node.
struct Network {
  /// ln((J_case + epsilon) / (J_control + epsilon)), where J is the Jaccard index of two nodes' carriers;
  /// zero if either class has no carrier of the two.
  Matrix<float> loa;
  Indices node_of;             ///< For each variant; nodes are numbered by their first variant.
  std::vector<double> counts;  ///< For each node, its variants.
};

/// `carriers` is variants x training samples, with the cases in the first `case_words` of a row.
[[nodiscard]] Network build_network(const BitMatrix& carriers, std::size_t case_words, double epsilon);

/// Ten walks of ten variants from each variant, stepping in proportion to the positive LOA, or
/// anywhere from a variant that has none.
[[nodiscard]] Matrix<Index> random_walks(const Network& network, Random& random);

/// Each variant's module, numbered by first variant: the embedding of one approach, clustered.
[[nodiscard]] Indices pca_modules(const Network& network, std::size_t max_modules);
[[nodiscard]] Indices skipgram_modules(const Network& network, std::size_t max_modules, Random random,
                                       Monitor& monitor);
/// Takes the network by value, as it factorises exp(LOA) in the same memory.
[[nodiscard]] Indices nmf_modules(Network network, std::size_t max_modules);

}  // namespace oncoloom::loa
