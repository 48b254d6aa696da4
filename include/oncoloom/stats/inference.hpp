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

/// The same for rows in order of their `p`, which are the first of `tests`: sets the `q` of each.
template <class Row>
void set_q_values(std::span<Row> rows, std::size_t tests) {
  double least = 1;
  for (std::size_t rank = rows.size(); rank > 0; --rank) {
    const double q = rows[rank - 1].p * static_cast<double>(tests) / static_cast<double>(rank);
    rows[rank - 1].q = least = q < least ? q : least;
  }
}

}  // namespace oncoloom::stats
