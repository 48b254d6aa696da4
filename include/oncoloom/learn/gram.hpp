#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "oncoloom/compute/buffer.hpp"

namespace oncoloom::learn {

/// a b, in tiles that do not depend on the threads.
[[nodiscard]] compute::Tensor product(compute::View a, bool transpose_a, compute::View b);

/// weights rows, summed in double precision. A row of the result does not depend on the other weights.
[[nodiscard]] Matrix<double> combine(const Matrix<double>& weights, compute::View rows);

/// x' x, or x x' if `of_rows`: exactly symmetric.
[[nodiscard]] compute::Tensor cross_product(compute::View x, bool of_rows);

/// The given columns of `x`.
[[nodiscard]] compute::Tensor columns_of(compute::View x, std::span<const Index> columns);

/// The Gram matrix C of centred data, and its square. Only with few features are they formed whole.
class Gram {
 public:
  /// The most features whose rows are all kept.
  static constexpr std::size_t max_dense = 2048;

  /// Some features' rows of C and of C squared.
  struct Rows {
    Matrix<double> plain;
    Matrix<double> squared;
  };

  /// `centred` is samples x features, and must outlive this.
  Gram(compute::View centred);
  /// Only `pool` may be chosen, by position in it, but all the features are still to be rebuilt.
  Gram(const Gram& whole, std::span<const Index> pool);

  [[nodiscard]] std::size_t features() const { return diagonal_.size(); }
  [[nodiscard]] bool is_dense() const { return dense_.plain.size() > 0; }
  /// The sum of squares of all that is to be rebuilt.
  [[nodiscard]] double trace() const { return trace_; }
  [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }
  [[nodiscard]] const std::vector<double>& squared_diagonal() const { return squared_diagonal_; }
  [[nodiscard]] const Rows& dense() const { return dense_; }

  /// Unless dense, rows are not kept: those of some features are their factors times the basis.
  [[nodiscard]] Rows factors(std::span<const Index> features) const;
  [[nodiscard]] compute::View basis() const { return is_wide() ? centred_ : square_; }

  /// About the memory that the whole matrix takes, for data of this shape.
  [[nodiscard]] static double bytes(std::size_t samples, std::size_t features);

 private:
  /// Wide data's squared factors, which cost the square of the samples each, and are asked for again and
  /// again.
  struct Remembered {
    std::mutex mutex;
    std::map<Index, std::vector<double>> factors;
  };

  [[nodiscard]] Matrix<double> squared_factors(std::span<const Index> features,
                                               const Matrix<double>& plain) const;
  [[nodiscard]] bool is_wide() const { return centred_.cols > 2 * centred_.rows; }
  /// The rows and columns of `pool`, before any are kept.
  [[nodiscard]] Rows rows_within(std::span<const Index> pool) const;
  void keep_dense(Rows rows);

  compute::View centred_;
  compute::Tensor square_;  ///< C; or, for wide data, the samples' Gram matrix.
  std::unique_ptr<Remembered> remembered_ = std::make_unique<Remembered>();
  Rows dense_;
  std::vector<double> diagonal_;
  std::vector<double> squared_diagonal_;
  double trace_ = 0;
};

}  // namespace oncoloom::learn
