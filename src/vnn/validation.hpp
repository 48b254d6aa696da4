#pragma once

#include "vnn/screen.hpp"

/// The two cross-validations within the training rows.
namespace oncoloom::vnn {

/// Follows the path on each fold of pairs, and marks the smallest size within a standard error of the best.
/// Empty if there are no folds.
[[nodiscard]] std::vector<PathPoint> validate_sizes(const Screen& screen, const Indices& rows,
                                                    const Options& options, run::Scheduler& scheduler);

/// Prunes to `terms` without the held cell lines, and predicts them from the markers that survive.
/// The result also lists the surviving "terms" and "genes".
[[nodiscard]] Archive check_fold(const Screen& screen, const learn::Split& fold, std::size_t terms,
                                 const Options& options, run::Unit& unit);

struct Check {
  Evidence evidence;
  std::vector<Score> scores;  ///< Of the shrunk predictions, and of the drug's mean.
};
/// Weighs what check_fold() gave for each of `folds`.
[[nodiscard]] Check weigh(const Data& data, const std::vector<learn::Split>& folds,
                          std::span<const Archive> results, const std::string& model);

}  // namespace oncoloom::vnn
