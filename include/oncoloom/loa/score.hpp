#pragma once

#include "oncoloom/loa/model.hpp"

namespace oncoloom::loa {

/// How a model's variants are found in other genotypes. The alleles must agree either way, in either order.
enum class Matching : unsigned char {
  position,  ///< By id only where a place is unknown.
  id,        ///< For another genome build.
};

struct Replication {
  Index found = 0;  ///< Of its variants, those that the cohort has.
  /// The variants found hold at least half of what each block's carriers carried in training.
  bool scored = false;
  Association test{.p = not_available};
  double q = not_available;  ///< Over the scored modules of its approach.
  stats::OddsRatio odds_ratio;
};

struct Scores {
  Participants participants;
  std::vector<Replication> modules;  ///< For each of the model's.
  BitMatrix active;                  ///< Participants x modules and some padding, if it was asked for.
};

/// Applies the model's modules to every participant, and tests them if the cohort has phenotypes.
/// A sample's activation does not depend on the others: the mean load is that of the training half.
[[nodiscard]] Scores score(const Model& model, const Cohort& cohort, const Trait& trait, Matching matching,
                           bool keeps_active, run::Scheduler& scheduler);

}  // namespace oncoloom::loa
