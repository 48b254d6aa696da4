#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::learn {

/// A sparse design matrix, with a ridge penalty for each column.
class Design {
 public:
  struct Entry {
    Index column;
    double value;
  };

  /// Penalties must be positive; a tiny one leaves a column free and still copes with collinearity.
  explicit Design(std::vector<double> penalties) : penalties_(std::move(penalties)) {}

  /// Entries of the row being built, in ascending columns.
  void add(std::size_t column, double value) {
    if (value != 0) entries_.push_back({static_cast<Index>(column), value});
  }
  void end_row() { starts_.push_back(entries_.size()); }

  [[nodiscard]] const std::vector<double>& penalties() const { return penalties_; }
  [[nodiscard]] std::span<const Entry> row(std::size_t i) const {
    return std::span(entries_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }
  [[nodiscard]] double predict(std::size_t i, std::span<const double> coefficients) const;
  /// sums += X' values over `rows`; `values` has an entry for every sample.
  void add_moments(std::span<const Index> rows, std::span<const double> values, std::span<double> sums) const;

 private:
  std::vector<double> penalties_;
  std::vector<std::size_t> starts_{0};
  std::vector<Entry> entries_;
};

inline constexpr double negligible_penalty = 1e-6;

/// Minimises |y - X b|^2 + sum of penalty b^2 over `rows`, for each row of `outcomes` (outcomes x samples).
/// Returns outcomes x columns.
[[nodiscard]] Matrix<double> fit_ridge(const Design& design, std::span<const Index> rows,
                                       const Matrix<double>& outcomes);

/// Solves (X'X + penalties) b = r over `rows`, for each row r of `right_sides`.
[[nodiscard]] Matrix<double> solve_ridge(const Design& design, std::span<const Index> rows,
                                         Matrix<double> right_sides);

/// Minimises the negative log-likelihood over `rows` + sum of penalty b^2 / 2, by Newton's method.
/// `outcome` is 0 or 1 for every sample; `start` may hold a first guess, or its first values.
/// It ends after a step that promises to gain less than `tolerance`.
[[nodiscard]] std::vector<double> fit_logistic(const Design& design, std::span<const Index> rows,
                                               std::span<const Index> outcome, std::vector<double> start = {},
                                               double tolerance = 1e-8);

[[nodiscard]] double sigmoid(double logit);
/// The cross-entropy of a 0/1 outcome.
[[nodiscard]] double log_loss(double logit, bool outcome);

}  // namespace oncoloom::learn
