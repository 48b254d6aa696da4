#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace oncoloom {

/// Position of a sample, feature or other item.
using Index = std::uint32_t;
using Indices = std::vector<Index>;

/// A missing or undefined number; written NA.
inline constexpr double not_available = std::numeric_limits<double>::quiet_NaN();

/// 0, 1, ..., count - 1.
[[nodiscard]] inline Indices all_indices(std::size_t count) {
  Indices indices(count);
  for (Index i = 0; i < count; ++i) indices[i] = i;
  return indices;
}

/// items[i] for each i of `indices`.
template <class T>
[[nodiscard]] std::vector<T> pick(const std::vector<T>& items, std::span<const Index> indices) {
  std::vector<T> picked;
  picked.reserve(indices.size());
  for (const Index i : indices) picked.push_back(items[i]);
  return picked;
}

/// The indices below `count` for which `keep` holds.
template <class Predicate>
[[nodiscard]] Indices indices_where(std::size_t count, Predicate keep) {
  Indices indices;
  for (Index i = 0; i < count; ++i) {
    if (keep(i)) indices.push_back(i);
  }
  return indices;
}

/// Zeros from calloc(). Throws an Error with the size if the job has not that much memory left.
[[nodiscard]] void* allocate_matrix(std::size_t rows, std::size_t cols, std::size_t item_bytes);

/// Dense and row-major. It starts as zeros, and its pages cost no memory until they are written.
template <class T>
class Matrix {
  static_assert(std::is_arithmetic_v<T>);

 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols)
      : rows_(rows), cols_(cols), data_(static_cast<T*>(allocate_matrix(rows, cols, sizeof(T)))) {}
  Matrix(std::size_t rows, std::size_t cols, std::span<const T> values) : Matrix(rows, cols) {
    std::ranges::copy(values.first(size()), data());
  }
  Matrix(const Matrix& other) : Matrix(other.rows_, other.cols_, other.flat()) {}
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(Matrix other) noexcept {
    swap(other);
    return *this;
  }
  ~Matrix() = default;

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::size_t size() const { return rows_ * cols_; }
  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }

  T& operator()(std::size_t row, std::size_t col) { return data()[row * cols_ + col]; }
  const T& operator()(std::size_t row, std::size_t col) const { return data()[row * cols_ + col]; }
  [[nodiscard]] std::span<T> row(std::size_t i) { return {data() + i * cols_, cols_}; }
  [[nodiscard]] std::span<const T> row(std::size_t i) const { return {data() + i * cols_, cols_}; }
  [[nodiscard]] std::span<T> flat() { return {data(), size()}; }
  [[nodiscard]] std::span<const T> flat() const { return {data(), size()}; }

  [[nodiscard]] std::vector<T> column(std::size_t col) const {
    std::vector<T> values(rows_);
    for (std::size_t i = 0; i < rows_; ++i) values[i] = (*this)(i, col);
    return values;
  }

  [[nodiscard]] Matrix select(std::span<const Index> rows, std::span<const Index> cols) const {
    Matrix part(rows.size(), cols.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < cols.size(); ++j) part(i, j) = (*this)(rows[i], cols[j]);
    }
    return part;
  }
  [[nodiscard]] Matrix select_rows(std::span<const Index> rows) const {
    Matrix part(rows.size(), cols_);
    for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(row(rows[i]), part.row(i).data());
    return part;
  }

  [[nodiscard]] Matrix transposed() const {
    Matrix result(cols_, rows_);
    for (std::size_t first = 0; first < rows_; first += strip) {
      for (std::size_t j = 0; j < cols_; ++j) {
        for (std::size_t i = first; i < std::min(rows_, first + strip); ++i) result(j, i) = (*this)(i, j);
      }
    }
    return result;
  }

  /// Makes a square matrix symmetric.
  void mirror_lower_triangle() {
    for (std::size_t first = 0; first < rows_; first += strip) {
      const std::size_t last = std::min(rows_, first + strip);
      for (std::size_t j = 0; j < last; ++j) {
        for (std::size_t i = std::max(first, j + 1); i < last; ++i) (*this)(j, i) = (*this)(i, j);
      }
    }
  }

  template <class To>
  [[nodiscard]] Matrix<To> cast() const {
    Matrix<To> result(rows_, cols_);
    std::ranges::transform(flat(), result.data(), [](T value) { return static_cast<To>(value); });
    return result;
  }

  friend bool operator==(const Matrix& a, const Matrix& b) {
    return a.rows_ == b.rows_ && a.cols_ == b.cols_ && std::ranges::equal(a.flat(), b.flat());
  }

 private:
  /// Rows read together when transposing, so that the writes fill cache lines.
  static constexpr std::size_t strip = 32;

  struct Free {
    void operator()(T* address) const { std::free(address); }
  };

  void swap(Matrix& other) noexcept {
    std::swap(rows_, other.rows_);
    std::swap(cols_, other.cols_);
    data_.swap(other.data_);
  }

  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::unique_ptr<T, Free> data_;
};

/// The values as a matrix of one row.
template <class T>
[[nodiscard]] Matrix<T> as_row(const std::vector<T>& values) {
  return {1, values.size(), values};
}

}  // namespace oncoloom
