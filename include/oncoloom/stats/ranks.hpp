#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"

/// Statistics of order. None takes missing values.
namespace oncoloom::stats {

/// By linear interpolation between order statistics, as R and NumPy do by default. NaN for no values.
[[nodiscard]] double quantile(std::vector<double> values, double probability);

struct Ranks {
  std::vector<double> values;  ///< From 1, with ties sharing their mean.
  Indices order;               ///< The positions, from that of the lowest.
  double squares = 0;          ///< Of the ranks' differences from their mean.
};
[[nodiscard]] Ranks rank(std::span<const double> values);

struct MannWhitney {
  double u = 0;  ///< The pairs in which the group's value is the higher, with a tie as a half.
  double p = not_available;
};

/// The `group` (positions in `ranks`) against the rest: two-sided, by the normal approximation with
/// corrections for ties and continuity.
[[nodiscard]] MannWhitney mann_whitney(const Ranks& ranks, std::span<const Index> group);

/// The two-sided p-value of a correlation among `count` pairs, by Student's t.
[[nodiscard]] double correlation_p(double r, std::size_t count);

}  // namespace oncoloom::stats
