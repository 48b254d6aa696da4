#include <algorithm>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::learn {
namespace {

using compute::Tensor;

constexpr std::size_t block_rows = 512;

double dot(std::span<const float> x, std::span<const float> y) {
  return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0, std::plus(),
                               [](double a, double b) { return a * b; });
}

/// Calls use(block, first_row), so that the whole matrix is never held twice.
template <class Use>
void for_each_block(const Matrix<float>& matrix, Use use) {
  const Tensor buffer(std::min(block_rows, matrix.rows()), matrix.cols());
  for (std::size_t first = 0; first < matrix.rows(); first += block_rows) {
    const compute::View block = buffer.top(std::min(block_rows, matrix.rows() - first));
    compute::upload(matrix.flat().subspan(first * matrix.cols(), block.rows * matrix.cols()), block);
    use(block, first);
  }
}

/// x' x, exactly symmetric.
Matrix<float> cross_product(const Matrix<float>& x) {
  const Tensor sum(x.cols(), x.cols());
  for_each_block(x, [&](compute::View block, std::size_t) {
    for (std::size_t first = 0; first < x.cols(); first += block_rows) {  // the lower triangle, in strips
      const std::size_t count = std::min(block_rows, x.cols() - first);
      compute::multiply(compute::transposed(block.col_range(first, count)), block.left(first + count),
                        sum.row_range(first, count).left(first + count), compute::Write::add);
    }
  });
  Matrix<float> product = compute::download(sum);
  product.mirror_lower_triangle();
  return product;
}

}  // namespace

Gram::Gram(const Matrix<float>& centred) : diagonal_(centred.cols()), squared_diagonal_(centred.cols()) {
  if (centred.cols() <= 2 * centred.rows()) {
    square_ = cross_product(centred);
    for (std::size_t j = 0; j < features(); ++j) {
      diagonal_[j] = square_(j, j);
      squared_diagonal_[j] = dot(square_.row(j), square_.row(j));
    }
    return;
  }
  wide_ = centred.transposed();
  square_ = cross_product(wide_);
  const Tensor samples(square_);
  const Tensor product(block_rows, wide_.cols());
  for_each_block(wide_, [&](compute::View block, std::size_t first) {
    compute::multiply(block, samples, product.top(block.rows));
    const Matrix<float> weighted = compute::download(product.top(block.rows));
    for (std::size_t i = 0; i < block.rows; ++i) {
      diagonal_[first + i] = dot(wide_.row(first + i), wide_.row(first + i));
      squared_diagonal_[first + i] = dot(wide_.row(first + i), weighted.row(i));
    }
  });
}

Gram::Columns Gram::columns(Index feature) const {
  const bool is_wide = wide_.size() > 0;
  const std::span<const float> own = (is_wide ? wide_ : square_).row(feature);
  Matrix<double> pair(2, own.size());
  Matrix<double> single(1, own.size());
  Matrix<double> product(1, own.size());
  std::ranges::copy(own, single.data());
  compute::dot_rows(square_, single, product);
  std::ranges::copy(own, pair.row(0).begin());
  std::ranges::copy(product.flat(), pair.row(1).begin());
  if (!is_wide) return pair;
  Columns columns(2, features());
  compute::dot_rows(wide_, pair, columns);
  return columns;
}

}  // namespace oncoloom::learn
