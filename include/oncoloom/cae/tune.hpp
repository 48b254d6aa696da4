#pragma once

#include <vector>

#include "oncoloom/cae/cohort.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cae {

/// Every combination is tried.
struct Grid {
  std::vector<std::size_t> hidden;
  std::vector<std::size_t> epochs;  ///< If empty: half the usual number, that number, and twice it.
  std::vector<double> lr;
};

/// A setting, with means over its runs. They are NaN if a run diverged.
struct Trial {
  std::size_t hidden = 0;
  std::size_t epochs = 0;
  double lr = 0;
  Score validation;  ///< Of each run's own panel, unrefined; its held-out rows are the validation rows.
  double validation_sd = not_available;
  double decoder_mse = not_available;  ///< The network's own last validation loss.
  double mean_max = not_available;
  double distinct = not_available;
};

struct Tuning {
  std::vector<Trial> trials;  ///< The least validation error first.
  Score test;                 ///< Of the first, on the samples that took no part in choosing it.
};

/// Keeps the held-out samples aside, and validates on a fifth of the rest.
[[nodiscard]] Tuning tune(const Cohort& cohort, const Grid& grid, const Holdout& holdout, Options options,
                          run::Scheduler& scheduler);

}  // namespace oncoloom::cae
