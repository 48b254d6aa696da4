#pragma once

#include <vector>

#include "oncoloom/compute/regression.hpp"

/// Regressions on one design, `abreast` at a time: of several outcomes, or on the rows of several folds.
/// Their coefficients are the columns of a matrix.
namespace oncoloom::learn {

using compute::abreast;

/// A sparse design matrix, with a ridge penalty for each column.
struct Design : compute::SparseMatrix {
  /// Penalties must be positive; a tiny one leaves a column free and still copes with collinearity.
  explicit Design(std::vector<double> ridge) : penalties(std::move(ridge)) {}

  [[nodiscard]] std::size_t cols() const { return penalties.size(); }
  /// X b for every row.
  [[nodiscard]] Matrix<double> predict(const Matrix<double>& coefficients) const;

  std::vector<double> penalties;
};

inline constexpr double negligible_penalty = 1e-6;

/// The matrices X' diag(w) X + penalties, factorised, for each column w of `weights` (rows x abreast).
class NormalEquations {
 public:
  NormalEquations() = default;
  NormalEquations(const Design& design, const Matrix<double>& weights)
      : factors_(compute::factorise(design, weights, design.penalties)) {}

  /// In place: each of `abreast` columns by its own equations.
  void solve_each(Matrix<double>& sides) const { compute::solve_each(factors_, sides); }
  /// In place: any multiple of `abreast` columns, by the equations of one `lane`.
  void solve_all(std::size_t lane, Matrix<double>& sides) const { compute::solve_all(factors_, lane, sides); }

 private:
  compute::Memory factors_;
};

/// Minimises each negative log-likelihood + the sum of penalty b^2 / 2, by Newton's method. `start` may hold
/// a first guess, or its first rows. It ends after a step that promises none a gain of `tolerance`.
[[nodiscard]] Matrix<double> fit_logistic(const Design& design, const compute::BinaryOutcomes& outcomes,
                                          const Matrix<double>& start = {}, double tolerance = 1e-8);

[[nodiscard]] double sigmoid(double logit);

}  // namespace oncoloom::learn
