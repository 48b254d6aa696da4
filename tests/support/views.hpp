#pragma once

#include <functional>

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::test {

using Formula = std::function<double(std::size_t row, std::size_t col)>;

[[nodiscard]] Matrix<float> filled(std::size_t rows, std::size_t cols, const Formula& formula);

/// Values in a frame of NaN, so that a kernel that uses or changes a neighbour is found out.
class Framed {
 public:
  explicit Framed(const Matrix<float>& values);

  /// Within `tolerance` times the largest expected magnitude, or one, with the frame intact.
  void expect(const Matrix<float>& expected, double tolerance) const;
  void expect(const Formula& formula) const { expect(filled(view.rows, view.cols, formula), 3e-6); }

  compute::View view;

 private:
  compute::Tensor whole_;
};

/// Calls `check` on every target, with three rows of random values in widths around each vector's.
void on_ragged_widths(const std::function<void(const Matrix<float>&, Random&)>& check);

}  // namespace oncoloom::test
