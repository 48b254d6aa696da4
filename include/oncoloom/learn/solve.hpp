#pragma once

#include <utility>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::learn {

/// Solves equations in `symmetric` + `ridge` I, by its Cholesky factor.
class Cholesky {
 public:
  /// Throws InputError unless that sum is positive definite.
  explicit Cholesky(Matrix<double> symmetric, double ridge = 0);
  /// The solution for each row.
  [[nodiscard]] Matrix<double> solve(Matrix<double> rows) const;
  [[nodiscard]] Matrix<double> inverse() const;

 private:
  Matrix<double> factor_;
};

[[nodiscard]] inline Matrix<double> solve_with_ridge(Matrix<double> symmetric, double ridge,
                                                     Matrix<double> rows) {
  return Cholesky(std::move(symmetric), ridge).solve(std::move(rows));
}

[[nodiscard]] inline Matrix<double> invert_with_ridge(Matrix<double> symmetric, double ridge) {
  return Cholesky(std::move(symmetric), ridge).inverse();
}

}  // namespace oncoloom::learn
