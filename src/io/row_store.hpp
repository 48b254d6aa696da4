#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <span>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::io {

/// Rows of unknown number. They are kept in blocks that are freed as the matrix fills, so that
/// reading never holds two copies.
template <class T>
class RowStore {
 public:
  std::span<T> add_row(std::size_t cols) {
    constexpr std::size_t block_bytes = std::size_t{1} << 23;
    if (blocks_.empty() || used_ == blocks_.back().rows()) {
      prefer_huge_pages(
          blocks_.emplace_back(std::max<std::size_t>(16, block_bytes / sizeof(T) / cols), cols));
      used_ = 0;
    }
    ++rows_;
    return blocks_.back().row(used_++);
  }

  Matrix<T> take(bool transpose) {
    const std::size_t cols = blocks_.front().cols();
    Matrix<T> matrix = transpose ? Matrix<T>(cols, rows_) : Matrix<T>(rows_, cols);
    if (!transpose) prefer_huge_pages(matrix);  // in strips, every huge page would be touched at once
    for (std::size_t first = 0; first < rows_; blocks_.pop_front()) {
      const Matrix<T>& block = blocks_.front();
      const std::size_t count = std::min(block.rows(), rows_ - first);
      if (transpose) {
        constexpr std::size_t strip = 64;  // rows read together, whose cache lines serve the next columns too
        for (std::size_t top = 0; top < count; top += strip) {
          for (std::size_t j = 0; j < cols; ++j) {
            for (std::size_t i = top; i < std::min(count, top + strip); ++i) {
              matrix(j, first + i) = block(i, j);
            }
          }
        }
      } else {
        std::copy_n(block.data(), count * cols, &matrix(first, 0));
      }
      first += count;
    }
    return matrix;
  }

 private:
  /// Faulting in small pages would be a fifth of the reading time. It is only advice, so failure is fine.
  static void prefer_huge_pages(Matrix<T>& matrix) {
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    void* start = matrix.data();
    std::size_t bytes = matrix.size() * sizeof(T);
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
      madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
  }

  std::deque<Matrix<T>> blocks_;
  std::size_t used_ = 0;  ///< Rows of the last block.
  std::size_t rows_ = 0;
};

}  // namespace oncoloom::io
