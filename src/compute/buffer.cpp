#include "oncoloom/compute/buffer.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>
#include <utility>

#include "oncoloom/core/resources.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace oncoloom::compute {
namespace {

constexpr std::size_t line_bytes = 64;
constexpr std::size_t line_floats = line_bytes / sizeof(float);

/// Rows start on cache lines, except narrow ones, which would then be mostly padding.
std::size_t stride_for(std::size_t cols) {
  if (cols <= 2 * line_floats + line_floats / 2) return std::max<std::size_t>(cols, 1);
  // Rows that lie a multiple of eight lines apart share an eighth of the first cache's sets.
  const std::size_t lines = (cols + line_floats - 1) / line_floats;
  return (lines % 8 == 0 ? lines + 1 : lines) * line_floats;
}

#if defined(__x86_64__)
constexpr std::uint64_t flush_bits = 0x8040;  // MXCSR: flush to zero, denormals are zero
std::uint64_t float_mode() { return _mm_getcsr(); }
void set_float_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = 1U << 24;  // FPCR.FZ
std::uint64_t float_mode() {
  std::uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(std::uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#else
#error "oncoloom builds for x86-64 and AArch64"
#endif

}  // namespace

Memory::Memory(std::size_t bytes) {
  require_memory(static_cast<double>(bytes), "a working buffer");
  // glibc's aligned allocation seldom reuses a freed block of the same size, so the heap would grow with each
  // unit of work. The byte before the address says how far that was moved.
  auto* block = static_cast<unsigned char*>(::operator new(bytes + 2 * line_bytes));
  const std::size_t offset = line_bytes - reinterpret_cast<std::uintptr_t>(block) % line_bytes;
  block[offset - 1] = static_cast<unsigned char>(offset);
  address_.reset(block + offset);
  std::memset(address_.get(), 0, bytes + line_bytes);
}

void Memory::Release::operator()(void* address) const {
  auto* bytes = static_cast<unsigned char*>(address);
  ::operator delete(bytes - bytes[-1]);
}

Tensor::Tensor(std::size_t row_count, std::size_t col_count)
    : View{nullptr, row_count, col_count, stride_for(col_count)},
      memory_(footprint(row_count, col_count) * sizeof(float)) {
  address = memory_.as<float>();
}

Tensor::Tensor(const Matrix<float>& values) : Tensor(values.rows(), values.cols()) {
  upload(values.flat(), *this);
}

std::size_t Tensor::footprint(std::size_t row_count, std::size_t col_count) {
  return row_count * stride_for(col_count);
}

View Tensor::reshaped(std::size_t row_count, std::size_t col_count) const {
  if (footprint(row_count, col_count) > footprint(rows, cols)) {
    throw std::length_error("scratch is too small");
  }
  return {address, row_count, col_count, stride_for(col_count)};
}

void upload(std::span<const float> values, View view) {
  if (values.size() != view.rows * view.cols) throw std::length_error("upload of the wrong size");
  for (std::size_t i = 0; i < view.rows; ++i) {
    std::copy_n(values.data() + i * view.cols, view.cols, view.address + i * view.stride);
  }
}

Matrix<float> download(View view) {
  Matrix<float> values(view.rows, view.cols);
  for (std::size_t i = 0; i < view.rows; ++i) {
    std::copy_n(view.address + i * view.stride, view.cols, values.row(i).data());
  }
  return values;
}

IndexBuffer::IndexBuffer(std::size_t capacity) : capacity_(capacity), memory_(capacity * sizeof(Index)) {
  address = memory_.as<Index>();
}

void IndexBuffer::assign(std::span<const Index> indices) {
  if (indices.size() > capacity_) throw std::length_error("more indices than the buffer holds");
  std::ranges::copy(indices, memory_.as<Index>());
  size = indices.size();
}

SparseRows::SparseRows(const BitMatrix& bits) {
  Indices row_starts{0};
  Indices ones;
  for (std::size_t i = 0; i < bits.rows(); ++i) {
    for_each_one(bits.row(i), [&](Index j) { ones.push_back(j); });
    row_starts.push_back(static_cast<Index>(ones.size()));
  }
  starts = IndexBuffer(row_starts);
  columns = IndexBuffer(ones);
}

PackedRows::PackedRows(const BitMatrix& bits)
    : words_per_row(bits.words().cols()), words(bits.words().size() * sizeof(Word)) {
  std::ranges::copy(bits.words().flat(), words.as<Word>());
}

// NOLINTNEXTLINE(readability-make-member-function-const): it resets the sum
double Total::take() { return std::exchange(*memory.as<double>(), 0.0); }

FlushDenormals::FlushDenormals() : saved_(float_mode()) { set_float_mode(saved_ | flush_bits); }

FlushDenormals::~FlushDenormals() { set_float_mode(saved_); }

}  // namespace oncoloom::compute
