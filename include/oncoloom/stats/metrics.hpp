#pragma once

#include <span>
#include <vector>

namespace oncoloom::stats {

/// NaN for no values.
[[nodiscard]] double mean(std::span<const double> values);
/// With n - 1 in the denominator; NaN for fewer than two values.
[[nodiscard]] double standard_deviation(std::span<const double> values);
/// Centred and of length one, so that dot products are correlations. All NaN if the values are constant.
[[nodiscard]] std::vector<double> unit_vector(std::span<const double> values);
/// NaN if either is constant.
[[nodiscard]] double pearson(std::span<const double> x, std::span<const double> y);

struct Scored {
  float score = 0;
  bool positive = false;
};

struct Ranking {
  double auroc = 0;  ///< A tie counts one half.
  double aupr = 0;   ///< Average precision, with tied scores entering together.
  double trapezoid_aupr =
      0;  ///< With straight lines between the points, which flatters a score with many ties.
};

/// All are NaN unless both classes occur. Reorders `items`.
[[nodiscard]] Ranking rank_scores(std::span<Scored> items);

}  // namespace oncoloom::stats
