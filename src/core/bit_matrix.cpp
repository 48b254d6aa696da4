#include "oncoloom/core/bit_matrix.hpp"

#include <algorithm>
#include <array>

namespace oncoloom {
namespace {

/// Swaps the off-diagonal quarters of a square of bits, and then those of each quarter.
void transpose(std::array<Word, word_bits>& square) {
  Word low = ~Word{0} >> word_bits / 2;
  for (std::size_t half = word_bits / 2; half > 0; half /= 2, low ^= low << half) {
    for (std::size_t top = 0; top < word_bits; top += 2 * half) {
      for (std::size_t i = top; i < top + half; ++i) {
        const Word differ = ((square[i] >> half) ^ square[i + half]) & low;
        square[i] ^= differ << half;
        square[i + half] ^= differ;
      }
    }
  }
}

}  // namespace

Indices BitMatrix::column_counts() const {
  Indices counts(cols_);
  for (std::size_t i = 0; i < rows(); ++i) for_each_one(row(i), [&](Index j) { ++counts[j]; });
  return counts;
}

BitMatrix BitMatrix::select(std::span<const Index> rows, std::span<const Index> cols) const {
  if (std::ranges::equal(cols, all_indices(cols_))) return select_rows(rows);
  Indices target(cols_, absent);
  for (Index j = 0; j < cols.size(); ++j) {
    if (cols[j] != absent) target[cols[j]] = j;
  }
  BitMatrix part(rows.size(), cols.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == absent) continue;
    for_each_one(row(rows[i]), [&](Index j) {
      if (target[j] != absent) part.set(i, target[j]);
    });
  }
  return part;
}

BitMatrix BitMatrix::select_rows(std::span<const Index> rows) const {
  BitMatrix part(rows.size(), cols_);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != absent) std::ranges::copy(row(rows[i]), part.row(i).begin());
  }
  return part;
}

BitMatrix BitMatrix::transposed() const {
  BitMatrix result(cols_, rows());
  for (std::size_t top = 0; top < rows(); top += word_bits) {
    for (std::size_t left = 0; left < cols_; left += word_bits) {
      std::array<Word, word_bits> square{};
      for (std::size_t i = top; i < std::min(rows(), top + word_bits); ++i)
        square[i - top] = words_(i, left / word_bits);
      transpose(square);
      for (std::size_t j = left; j < std::min(cols_, left + word_bits); ++j)
        result.words_(j, top / word_bits) = square[j - left];
    }
  }
  return result;
}

}  // namespace oncoloom
