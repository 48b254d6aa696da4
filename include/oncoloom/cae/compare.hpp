#pragma once

#include <vector>

#include "oncoloom/cae/cohort.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cae {

/// cae, votes, single-run, autoencoder, lasso, forest, svm-rfe, mcfs, udfs, greedy, variance and random.
[[nodiscard]] Names selector_names();

struct Compared {
  Score mean;
  std::vector<Score> folds;
  std::vector<Indices> panels;  ///< For each fold; empty for the autoencoder, which selects nothing.
  double accuracy_sd = not_available;
  double stability = not_available;  ///< The mean share of the panel that two folds have in common.
};

/// Cross-validates each selector: it scales, selects and trains the SVM without the fold that scores it.
/// The cohort must have labels, and samples without one take no part.
[[nodiscard]] std::vector<Compared> compare(const Cohort& cohort, const Names& selectors, std::size_t folds,
                                            const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::cae
