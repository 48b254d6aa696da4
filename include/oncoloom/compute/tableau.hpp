#pragma once

#include <span>
#include <vector>

#include "oncoloom/compute/buffer.hpp"

/// Double-precision kernels for subset selection, whose errors are small differences of large sums.
namespace oncoloom::compute {

/// out[:, first_col...] += weights rows.
void combine_rows(const Matrix<double>& weights, View rows, Matrix<double>& out, std::size_t first_col);

/// A number under a positive definite matrix A, and its counterpart under a second matrix Q.
template <class T>
struct Paired {
  T plain;
  T squared;
};

/// The sweep operator's tableau for regressing every feature on a set of them, which pivots features in
/// and out at a cost of members x features.
///
/// Feature j has a residual e(j) after regression on the set under A. Member i has a dual vector u(i) in the
/// set's span, with u(i) A = 1 at that member and 0 at the others. Row i holds the coefficient of member i
/// for feature j, and u(i) Q e(j); or, where j is member l, u(i) A u(l) and -u(i) Q u(l).
class Tableau {
 public:
  /// The diagonals of A and Q. A feature with minus infinity in the second never gains.
  Tableau(std::size_t capacity, Paired<std::span<const double>> diagonals);

  [[nodiscard]] const Indices& members() const { return members_; }
  /// e(j) A e(j) and e(j) Q e(j). The second over the first is what adding j would explain.
  [[nodiscard]] Paired<std::span<const double>> residuals() const;
  /// What would be lost if the member at `position` alone left.
  [[nodiscard]] double importance(std::size_t position) const;

  /// Adds a feature, given its rows of A, less `ridge` on the diagonal, and Q.
  /// With a `position` among the members, it replaces that one.
  /// Returns the rise in what is explained, and the relative rounding error that had built up.
  struct Pivoted {
    double gain = 0;
    double drift = 0;
  };
  Pivoted pivot(Index feature, Paired<std::span<const double>> rows, double ridge, std::size_t position);

  struct Gain {
    Index feature = 0;
    double gain = 0;
  };
  /// Appends the features that would explain more than `floor`, were the member at `position` to leave.
  void find_gains(std::size_t position, double floor, std::vector<Gain>& found) const;

  /// The kernels' view: each row is `stride` numbers under A, and then as many under Q.
  struct Rows {
    double* address = nullptr;
    std::size_t stride = 0;
    [[nodiscard]] Paired<double*> operator[](std::size_t row) const {
      return {address + 2 * row * stride, address + (2 * row + 1) * stride};
    }
  };

 private:
  /// Makes the second pivot row, and returns what the member explained.
  double prepare_removal(std::size_t position);

  std::size_t features_;
  Memory memory_;
  Rows scratch_, rows_;
  Indices members_;
  std::vector<Paired<double>> entering_, leaving_;  ///< Each row's multiple of the two pivot rows.
};

}  // namespace oncoloom::compute
