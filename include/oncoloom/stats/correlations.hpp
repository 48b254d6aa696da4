#pragma once

#include <span>

#include "oncoloom/core/matrix.hpp"

/// Whether one of two predictions correlates better with the same observations. Both tests are two-sided,
/// and give NaN where the predictions are the same or either is constant.
namespace oncoloom::stats {

struct Difference {
  double t = not_available;  ///< Positive where the first is better.
  double p = not_available;
};

/// Williams's test, from each prediction's correlation with `count` independent observations, and theirs
/// with each other.
[[nodiscard]] Difference williams(double first, double second, double between, std::size_t count);

/// For observations that are independent only between `clusters`: the difference over its standard error
/// from leaving out one cluster at a time.
[[nodiscard]] Difference jackknife_correlations(std::span<const double> first, std::span<const double> second,
                                                std::span<const double> observed,
                                                std::span<const Index> clusters);

}  // namespace oncoloom::stats
