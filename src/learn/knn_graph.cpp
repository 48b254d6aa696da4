#include "oncoloom/learn/knn_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t block_rows = 192;
constexpr std::size_t block_cols = 768;

/// The nearest of the rows that are offered, in ascending order, to one.
class Shortlist {
 public:
  explicit Shortlist(std::size_t count) : count_(count) {}

  [[nodiscard]] float limit() const { return limit_; }
  void offer(float distance, std::size_t row) {
    rows_.emplace_back(std::max(0.0F, distance), row);
    if (rows_.size() < 2 * count_) return;
    std::ranges::nth_element(rows_, rows_.begin() + static_cast<std::ptrdiff_t>(count_ - 1));
    rows_.resize(count_);
    limit_ = rows_.back().first;
  }

  void write(std::span<Index> rows, std::span<float> distances) {
    std::ranges::sort(rows_);
    for (std::size_t j = 0; j < count_; ++j) std::tie(distances[j], rows[j]) = rows_[j];
  }

 private:
  std::size_t count_;
  std::vector<std::pair<float, Index>> rows_;
  float limit_ = HUGE_VALF;
};

}  // namespace

KnnGraph knn_graph(compute::View points, std::size_t count) {
  const std::size_t size = points.rows;
  count = std::min(count, size - 1);
  KnnGraph graph{{size, count}, {size, count}};
  if (count == 0) return graph;
  std::vector<float> lengths;
  for (std::size_t i = 0; i < size; ++i) {
    const Matrix<float> row = compute::download(points.row_range(i, 1));
    lengths.push_back(std::transform_reduce(row.data(), row.data() + row.size(), row.data(), 0.0F));
  }
  parallel_blocks(size, block_rows, [&](std::size_t first, std::size_t rows) {
    std::vector<Shortlist> lists(rows, Shortlist(count));
    const compute::Tensor buffer(rows, block_cols);
    for (std::size_t start = 0; start < size; start += block_cols) {
      const compute::View product = buffer.left(std::min(block_cols, size - start));
      compute::multiply(points.row_range(first, rows),
                        compute::transposed(points.row_range(start, product.cols)), product);
      for (std::size_t i = 0; i < rows; ++i) {
        const Matrix<float> dots = compute::download(product.row_range(i, 1));
        for (std::size_t j = 0; j < dots.size(); ++j) {
          const float distance = lengths[first + i] + lengths[start + j] - 2 * dots(0, j);
          if (distance < lists[i].limit() && start + j != first + i) lists[i].offer(distance, start + j);
        }
      }
    }
    for (std::size_t i = 0; i < rows; ++i)
      lists[i].write(graph.rows.row(first + i), graph.squared_distances.row(first + i));
  });
  return graph;
}

}  // namespace oncoloom::learn
