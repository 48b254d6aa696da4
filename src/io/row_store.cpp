#include "io/row_store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "core/huge_pages.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::io {
namespace {

constexpr std::size_t block_bytes = 8 * huge_page;

/// Copies `rows` to `matrix`, as its columns from `top` on.
template <class T>
void copy_transposed(std::span<const T* const> rows, std::size_t top, Matrix<T>& matrix) {
  constexpr std::size_t strip = 16;  // rows read together, whose cache lines serve the next columns too
  parallel_blocks(matrix.rows(), 256, [&](std::size_t left, std::size_t width) {
    for (std::size_t first = 0; first < rows.size(); first += strip) {
      const auto some = rows.subspan(first, std::min(strip, rows.size() - first));
      for (std::size_t j = left; j < left + width; ++j) {
        T* out = &matrix(j, top + first);
        for (const T* row : some) *out++ = row[j];
      }
    }
  });
}

}  // namespace

std::size_t RowStore::size() {
  const std::scoped_lock lock(mutex_);
  return size_;
}

std::shared_ptr<void> RowStore::allocate(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (!block_ || bytes > free_.size()) {
    // Not from malloc, which might keep what is freed. The first is small, as most files are.
    const std::size_t size = std::max({bytes, std::size_t{1}, std::min(4 * size_, block_bytes)});
    require_memory(static_cast<double>(size), "the rest of a matrix");
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    advise_huge_pages(start, size, true);
    free_ = {static_cast<char*>(start), size};
    block_.reset(free_.data(), [size](char* address) { munmap(address, size); });
  }
  size_ += bytes;
  return {block_, std::exchange(free_, free_.subspan(bytes)).data()};
}

template <class T>
Matrix<T> RowStore::assemble(std::vector<Rows<T>> stretches, std::size_t cols, bool transpose) {
  block_.reset();
  std::size_t total = 0;
  for (const Rows<T>& stretch : stretches) total += stretch.count;
  const Releasing meanwhile(static_cast<double>(size_));
  Matrix<T> matrix = transpose ? Matrix<T>(cols, total) : Matrix<T>(total, cols);
  // In strips, every huge page would be touched at once.
  if (transpose) advise_huge_pages(matrix.data(), matrix.size() * sizeof(T), false);

  std::vector<const T*> rows;
  for (std::size_t next = 0, top = 0; next < stretches.size(); top += rows.size()) {
    std::vector<Rows<T>> held;
    for (rows.clear();
         next < stretches.size() && (rows.size() < 16 || rows.size() * cols * sizeof(T) < block_bytes);) {
      const Rows<T>& stretch = held.emplace_back(std::move(stretches[next++]));
      for (std::size_t i = 0; i < stretch.count; ++i) rows.push_back(stretch.values.get() + i * cols);
    }
    if (transpose) {
      copy_transposed<T>(rows, top, matrix);
      continue;
    }
    parallel_blocks(rows.size(), huge_page / sizeof(T) / cols + 1, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) std::copy_n(rows[i], cols, &matrix(top + i, 0));
    });
  }
  return matrix;
}
template Matrix<float> RowStore::assemble(std::vector<Rows<float>>, std::size_t, bool);
template Matrix<double> RowStore::assemble(std::vector<Rows<double>>, std::size_t, bool);
template Matrix<std::uint64_t> RowStore::assemble(std::vector<Rows<std::uint64_t>>, std::size_t, bool);

}  // namespace oncoloom::io
