#pragma once

#include <array>
#include <vector>

#include "oncoloom/cae/cohort.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cae {

/// Leaves both tables with the features that they share, under the first one's names.
void keep_shared_features(Table<float>& first, Table<float>& second, Monitor& monitor);

/// One cohort's panels of one size.
struct Replicates {
  Indices panel;       ///< From its training samples.
  Indices other_seed;  ///< From the same samples.
  /// From two disjoint halves of its samples; empty if a half is too small for the panel.
  std::array<Indices, 2> halves;
  /// On its held-out samples: of the first cohort's panel, and of the second's.
  std::array<Score, 2> scores;
};

struct Overlap {
  std::size_t k = 0;
  std::array<Replicates, 2> cohorts;
};

/// Selects from two cohorts that have the same features, at each of `sizes`, in place of `options.k`.
[[nodiscard]] std::vector<Overlap> overlap(const std::array<const Cohort*, 2>& cohorts,
                                           const std::vector<std::size_t>& sizes, const Holdout& holdout,
                                           const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::cae
