#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom {

using Word = std::uint64_t;
inline constexpr std::size_t word_bits = 64;

[[nodiscard]] constexpr std::size_t words_for(std::size_t bits) { return (bits + word_bits - 1) / word_bits; }

inline void set_bit(std::span<Word> words, std::size_t bit) {
  words[bit / word_bits] |= Word{1} << (bit % word_bits);
}

/// Calls visit(position) for each set bit, in ascending order.
template <class Visit>
void for_each_one(std::span<const Word> words, Visit visit) {
  for (std::size_t w = 0; w < words.size(); ++w) {
    for (Word rest = words[w]; rest != 0; rest &= rest - 1) {
      visit(static_cast<Index>(w * word_bits + std::countr_zero(rest)));
    }
  }
}

/// A 0/1 matrix, packed by row with the low bit first. The bits past a row's end are zero.
class BitMatrix {
 public:
  BitMatrix() = default;
  BitMatrix(std::size_t rows, std::size_t cols) : cols_(cols), words_(rows, words_for(cols)) {}
  BitMatrix(Matrix<Word> words, std::size_t cols) : cols_(cols), words_(std::move(words)) {}
  BitMatrix(std::size_t rows, std::size_t cols, std::span<const Word> words)
      : cols_(cols), words_(rows, words_for(cols), words) {}

  [[nodiscard]] std::size_t rows() const { return words_.rows(); }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] const Matrix<Word>& words() const { return words_; }
  [[nodiscard]] std::span<Word> row(std::size_t i) { return words_.row(i); }
  [[nodiscard]] std::span<const Word> row(std::size_t i) const { return words_.row(i); }

  bool operator()(std::size_t row, std::size_t col) const {
    return ((words_(row, col / word_bits) >> (col % word_bits)) & 1) != 0;
  }
  void set(std::size_t row, std::size_t col) { set_bit(words_.row(row), col); }

  /// The number of ones in each column.
  [[nodiscard]] Indices column_counts() const;
  /// `cols` must be distinct. A row or column given as `absent` comes out as zeros.
  [[nodiscard]] BitMatrix select(std::span<const Index> rows, std::span<const Index> cols) const;
  [[nodiscard]] BitMatrix select_rows(std::span<const Index> rows) const;
  [[nodiscard]] BitMatrix transposed() const;

  friend bool operator==(const BitMatrix&, const BitMatrix&) = default;

 private:
  std::size_t cols_ = 0;
  Matrix<Word> words_;
};

/// Stands for a row, column or name that is not there.
inline constexpr Index absent = ~Index{0};

}  // namespace oncoloom
