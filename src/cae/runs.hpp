#pragma once

#include <vector>

#include "cae/profiles.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::cae {

/// What one run gave.
struct RunResult {
  Indices chosen;                     ///< The nodes' distinct choices.
  std::vector<double> probabilities;  ///< Of each of those.
  Indices panel;                      ///< After refinement, if any.
  double error = 0;                   ///< The refined panel's, on the training rows.
  double mean_max = 0;
  double loss = 0;
};

/// Trains the networks and refines their panels, each run a unit of work.
[[nodiscard]] std::vector<RunResult> do_runs(const Profiles& profiles, const learn::Gram& gram,
                                             const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::cae
