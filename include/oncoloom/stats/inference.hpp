#pragma once

#include <span>
#include <vector>

namespace oncoloom::stats {

/// The normal quantile of a 95% interval.
inline constexpr double z_975 = 1.959963984540054;

/// P(|Z| >= |z|) for a standard normal.
[[nodiscard]] double normal_two_sided(double z);

/// P(|T| >= |t|) for Student's t.
[[nodiscard]] double t_two_sided(double t, double degrees_of_freedom);
/// The t whose two-sided p-value is `alpha`.
[[nodiscard]] double t_critical(double alpha, double degrees_of_freedom);

/// Benjamini and Hochberg's q-values. A NaN stays one, and does not count as a test.
[[nodiscard]] std::vector<double> benjamini_hochberg(std::span<const double> p);

}  // namespace oncoloom::stats
