#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/matrix.hpp"

/// Buffers and the few hot operations on them.
///
/// The addresses in these types belong to the back end: code outside `compute` passes them on and never
/// reads through them. Operations allocate nothing and return nothing, so a step need not wait for the host.
namespace oncoloom::compute {

/// Zeroed, aligned memory, with enough slack that a whole vector can be read at its last element.
class Memory {
 public:
  Memory() = default;
  explicit Memory(std::size_t bytes);

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(address_.get());
  }

 private:
  struct Release {
    void operator()(void* address) const;
  };
  std::unique_ptr<void, Release> address_;
};

/// A rectangle of floats in a Tensor, row-major.
struct View {
  float* address = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t stride = 0;

  [[nodiscard]] bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] View row_range(std::size_t first, std::size_t count) const {
    return {address + first * stride, count, cols, stride};
  }
  [[nodiscard]] View col_range(std::size_t first, std::size_t count) const {
    return {address + first, rows, count, stride};
  }
  [[nodiscard]] View top(std::size_t count) const { return row_range(0, count); }
  [[nodiscard]] View left(std::size_t count) const { return col_range(0, count); }
};

/// Owns a matrix of floats, which starts as zeros.
class Tensor : public View {
 public:
  Tensor() = default;
  Tensor(std::size_t row_count, std::size_t col_count);
  explicit Tensor(const Matrix<float>& values);

  /// The floats that a tensor of this shape occupies, padding included.
  [[nodiscard]] static std::size_t footprint(std::size_t row_count, std::size_t col_count);
  /// The same memory as scratch space of another shape, whose footprint must be no larger.
  [[nodiscard]] View reshaped(std::size_t row_count, std::size_t col_count) const;

 private:
  Memory memory_;
};

/// `values` holds view.rows x view.cols, row-major.
void upload(std::span<const float> values, View view);
[[nodiscard]] Matrix<float> download(View view);

/// A run of indices in an IndexBuffer.
struct IndexView {
  const Index* address = nullptr;
  std::size_t size = 0;

  [[nodiscard]] IndexView range(std::size_t first, std::size_t count) const {
    return {address + first, count};
  }
};

class IndexBuffer : public IndexView {
 public:
  IndexBuffer() = default;
  explicit IndexBuffer(std::size_t capacity);
  explicit IndexBuffer(const Indices& indices) : IndexBuffer(indices.size()) { assign(indices); }

  /// Replaces the contents with at most the capacity.
  void assign(std::span<const Index> indices);

 private:
  std::size_t capacity_ = 0;
  Memory memory_;
};

/// A 0/1 matrix as the list of each row's ones: for inputs.
struct SparseRows {
  IndexBuffer starts;  ///< Row i is columns[starts[i]] up to columns[starts[i + 1]].
  IndexBuffer columns;

  SparseRows() = default;
  explicit SparseRows(const BitMatrix& bits);
};

/// A 0/1 matrix as bits: for targets.
struct PackedRows {
  std::size_t words_per_row = 0;
  Memory words;

  PackedRows() = default;
  explicit PackedRows(const BitMatrix& bits);
};

/// A running sum that operations add to, such as an epoch's loss.
struct Total {
  Memory memory{sizeof(double)};

  /// Returns the sum so far and starts again from zero.
  double take();
};

/// While it lives, this thread treats denormal floats as zero. Weights that a penalty drives towards
/// zero would otherwise slow each operation on them many times over.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  std::uint64_t saved_;
};

/// The instruction set that the kernels use on this CPU, such as "AVX2".
[[nodiscard]] const char* vector_target();

}  // namespace oncoloom::compute
