#include "oncoloom/learn/nearest.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {

Nearest nearest_rows(compute::View points, std::size_t count) {
  constexpr std::size_t block = 256;
  const std::size_t size = points.rows;
  count = std::min(count, size - 1);
  std::vector<float> lengths;
  for (std::size_t i = 0; i < size; ++i) {
    const Matrix<float> row = compute::download(points.row_range(i, 1));
    lengths.push_back(std::transform_reduce(row.data(), row.data() + row.size(), row.data(), 0.0F));
  }
  Nearest nearest{{size, count}, {size, count}};
  parallel_for((size + block - 1) / block, [&](std::size_t number) {
    const std::size_t first = number * block;
    const compute::Tensor product(std::min(block, size - first), size);
    compute::multiply(points.row_range(first, product.rows), compute::transposed(points), product);
    const Matrix<float> dots = compute::download(product);
    std::vector<std::pair<float, Index>> others;
    for (std::size_t i = first; i < first + dots.rows(); ++i) {
      others.clear();
      for (Index j = 0; j < size; ++j) {
        if (j != i) others.emplace_back(std::max(0.0F, lengths[i] + lengths[j] - 2 * dots(i - first, j)), j);
      }
      std::ranges::partial_sort(others, others.begin() + static_cast<std::ptrdiff_t>(count));
      for (std::size_t j = 0; j < count; ++j)
        std::tie(nearest.squared_distances(i, j), nearest.rows(i, j)) = others[j];
    }
  });
  return nearest;
}

}  // namespace oncoloom::learn
