#pragma once

#include <span>
#include <vector>

/// These hold for values of any size, from 1e-300 to 1e300.
namespace oncoloom::stats {

[[nodiscard]] bool is_constant(std::span<const double> values);
/// A power of two near the largest |value|, or 1 for zeros. Dividing by it rounds nothing.
[[nodiscard]] double magnitude(std::span<const double> values);

/// NaN for no values.
[[nodiscard]] double mean(std::span<const double> values);
/// With n - 1 in the denominator; NaN for fewer than two values.
[[nodiscard]] double standard_deviation(std::span<const double> values);
/// Centred and of length one, so that dot products are correlations. All NaN if the values are constant.
[[nodiscard]] std::vector<double> unit_vector(std::span<const double> values);
/// NaN if either is constant.
[[nodiscard]] double pearson(std::span<const double> x, std::span<const double> y);

}  // namespace oncoloom::stats
