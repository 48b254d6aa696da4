#pragma once

#include <vector>

#include "oncoloom/learn/louvain.hpp"
#include "oncoloom/rinn/ensemble.hpp"

/// An alteration's signature is its row of [U1 ... UL]. Hidden units do not correspond between models, so
/// cosines are taken within each model and only then averaged.
namespace oncoloom::rinn {

struct Neighbour {
  Index gene = 0;  ///< These two are among the inputs.
  Index other = 0;
  std::size_t rank = 0;  ///< From 1.
  double cosine = 0;     ///< The mean over models, in which a signature of zeros counts as zero.
  double cosine_sd = not_available;
  bool same_pathway = false;
};

struct Signatures {
  Indices genes;  ///< The chosen alterations that have a weight in some model.
  std::vector<Neighbour> neighbours;
  /// Neighbours in the same pathway: how many, how many at random, and the share of relabellings of the genes
  /// that give as many.
  std::size_t hits = 0;
  double expected_hits = not_available;
  double p = not_available;
};

/// Throws InputError if fewer than two alterations have a weight.
[[nodiscard]] Signatures compare_signatures(const Ensemble& ensemble, std::size_t neighbours, Random random,
                                            Monitor& monitor);

/// Of `found.genes`, each linked to its neighbours up to a rank by their positive cosines.
[[nodiscard]] learn::Communities find_communities(const Signatures& found, std::size_t ranks, Random random);

/// Some inputs by the hidden units that any of them feeds, in layer order.
[[nodiscard]] Table<double> signatures_of(const Archive& model, const Indices& inputs);

/// 1 - cosine, between all rows.
[[nodiscard]] Matrix<double> cosine_distances(const Matrix<double>& rows);

}  // namespace oncoloom::rinn
