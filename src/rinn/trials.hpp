#pragma once

#include "oncoloom/rinn/search.hpp"
#include "rinn/cohort.hpp"

namespace oncoloom::rinn {

struct Trials {
  std::vector<Trial> trials;    ///< In the order of the settings, and unranked.
  std::vector<Score> baseline;  ///< Of the covariates alone, by fold.
};

/// Cross-validates each of `settings`, or drops it on the way.
[[nodiscard]] Trials run_trials(const Cohort& cohort, const std::vector<Setting>& settings,
                                const SearchOptions& options, run::Scheduler& scheduler);

/// What cuts the cohort into folds.
[[nodiscard]] inline std::uint32_t fold_key(const run::Scheduler& scheduler) {
  return static_cast<std::uint32_t>(scheduler.random("folds").next());
}

}  // namespace oncoloom::rinn
