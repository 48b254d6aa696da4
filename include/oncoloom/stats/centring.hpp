#pragma once

#include <span>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::stats {

struct Centring {
  double mean = not_available;
  double sd = not_available;  ///< With n - 1 in the denominator.
  double unit = 1;            ///< What one stands for in the centred values.
  double squares = 0;         ///< Their sum of squares.
};

/// Subtracts the mean, and divides by a power of two, which loses no digit and keeps the squares of 1e300
/// and 1e-300 in range. Constant values become exactly zero.
Centring centre(std::span<double> values);

}  // namespace oncoloom::stats
