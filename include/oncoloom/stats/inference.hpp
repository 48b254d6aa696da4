#pragma once

#include <span>
#include <vector>

namespace oncoloom::stats {

/// P(|T| >= |t|) for Student's t.
[[nodiscard]] double t_two_sided(double t, double degrees_of_freedom);
/// The t whose two-sided p-value is `alpha`.
[[nodiscard]] double t_critical(double alpha, double degrees_of_freedom);

/// Benjamini and Hochberg's q-values. A NaN stays one, and does not count as a test.
[[nodiscard]] std::vector<double> benjamini_hochberg(std::span<const double> p);

}  // namespace oncoloom::stats
