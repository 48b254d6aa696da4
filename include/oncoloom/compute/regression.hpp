#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/core/matrix.hpp"

/// Kernels for regressions that share a sparse design, and run side by side in the lanes of a vector.
/// Every dense matrix here has a column for each, and a multiple of `abreast` columns. No column's rounding
/// depends on the others.
namespace oncoloom::compute {

inline constexpr std::size_t abreast = 8;
/// Bit k speaks of regression k.
using Lanes = std::uint8_t;

[[nodiscard]] constexpr std::size_t padded_abreast(std::size_t count) {
  return (count + abreast - 1) / abreast * abreast;
}

/// A matrix as the list of each row's entries that are not zero.
class SparseMatrix {
 public:
  struct Entry {
    Index column;
    double value;
  };

  /// Entries of the row being built. For factorise() their columns must ascend.
  void add(std::size_t column, double value) {
    if (value != 0) entries_.push_back({static_cast<Index>(column), value});
  }
  void end_row() { starts_.push_back(entries_.size()); }
  void reserve(std::size_t entries) { entries_.reserve(entries); }

  [[nodiscard]] std::size_t rows() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const Entry> row(std::size_t i) const {
    return {entries_.data() + starts_[i], entries_.data() + starts_[i + 1]};
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<Entry> entries_;
};

/// out[i] = x[i] b, for each i of `rows`.
void multiply_rows(const SparseMatrix& x, std::span<const Index> rows, const Matrix<double>& b,
                   Matrix<double>& out);
/// sums += x[rows]' y[rows].
void add_moments(const SparseMatrix& x, std::span<const Index> rows, const Matrix<double>& y,
                 Matrix<double>& sums);

/// For each row of a design, the logistic regressions that use it, and those whose outcome is 1 there.
struct BinaryOutcomes {
  std::vector<Lanes> used;
  std::vector<Lanes> ones;
};

/// The negative log-likelihoods at the coefficients `b`. Adds their gradients to `gradient`, and leaves
/// each row's weight in their Hessians in `weights`.
[[nodiscard]] std::array<double, abreast> logistic_losses(const SparseMatrix& x, const BinaryOutcomes& y,
                                                          const Matrix<double>& b, Matrix<double>& gradient,
                                                          Matrix<double>& weights);

/// The Cholesky factors of x' diag(w) x + diag(penalties), for each column w of `weights`. The penalties must
/// be positive.
[[nodiscard]] Memory factorise(const SparseMatrix& x, const Matrix<double>& weights,
                               std::span<const double> penalties);
/// Solves for each column of `sides` by its own factor.
void solve_each(const Memory& factors, Matrix<double>& sides);
/// Solves for all columns of `sides` by one of the factors.
void solve_all(const Memory& factors, std::size_t lane, Matrix<double>& sides);

}  // namespace oncoloom::compute
