#pragma once

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::learn {

/// The inverse of `symmetric` + `ridge` I, applied to each row of `rows`. The sum must be positive definite.
[[nodiscard]] Matrix<double> solve_with_ridge(Matrix<double> symmetric, double ridge, Matrix<double> rows);

/// That inverse itself.
[[nodiscard]] Matrix<double> invert_with_ridge(Matrix<double> symmetric, double ridge);

}  // namespace oncoloom::learn
