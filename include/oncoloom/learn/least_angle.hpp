#pragma once

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::learn {

/// For each row of `outcomes`, the coefficients of least-angle regression on the columns of `centred`, just
/// before a feature beyond the first `count` would enter. Features enter by their covariance with the
/// residual, and none leaves. The outcomes share each step's pass over the data.
[[nodiscard]] Matrix<double> least_angle(compute::View centred, const Matrix<double>& outcomes,
                                         std::size_t count, Monitor& monitor);

}  // namespace oncoloom::learn
