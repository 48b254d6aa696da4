#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"

/// Vector kernels on wide bit matrices, such as genotypes. The matrices' widths are padded_bits().
namespace oncoloom::compute {

/// Columns are worked on in strips of this many, so that no kernel has a tail.
inline constexpr std::size_t strip_bits = 512;
inline constexpr std::size_t strip_words = strip_bits / word_bits;

[[nodiscard]] constexpr std::size_t padded_bits(std::size_t bits) {
  return (bits + strip_bits - 1) / strip_bits * strip_bits;
}

/// Rearranges the columns of 64 rows at a time, at a cost that does not depend on how many bits are set.
class ColumnPicker {
 public:
  /// Column j of the output is columns[j] of the input, or zero where that is `absent`.
  ColumnPicker(std::size_t input_cols, std::span<const Index> columns);

  /// Fills the `count` rows of `out` from `first_row` from the first rows of `in`; at most 64.
  /// `scratch` is sized as needed, and worth keeping between calls.
  void pick(const BitMatrix& in, std::size_t count, BitMatrix& out, std::size_t first_row,
            std::vector<Word>& scratch) const;

 private:
  std::size_t input_cols_;
  Indices sources_;
};

/// The first `cols` columns of some rows, transposed.
[[nodiscard]] BitMatrix transposed(const BitMatrix& bits, std::span<const Index> rows, std::size_t cols);

/// counts[j] = how many of `rows` have column j, for the first counts.size() columns, a padded number.
void count_columns(const BitMatrix& bits, std::span<const Index> rows, std::span<Index> counts);

/// Sets the bits of `out` for the columns that more than `threshold` of `rows` have. `out` is whole strips,
/// which stand for those of a row from `first_word`.
void more_than(const BitMatrix& bits, std::span<const Index> rows, std::size_t threshold,
               std::size_t first_word, std::span<Word> out);

/// counts[c] = the ones that `a` and `b` share in the words from bounds[c] up to bounds[c + 1].
void count_by_cell(std::span<const Word> a, std::span<const Word> b, std::span<const Index> bounds,
                   std::span<Index> counts);

/// values[j] += amount, where bit j is set. There is a value for every bit.
void add_where(std::span<const Word> bits, float amount, std::span<float> values);
/// The sum of the values whose bits are set.
[[nodiscard]] double sum_where(std::span<const Word> bits, std::span<const float> values);

/// One class's counts for a row and its partners.
struct Overlaps {
  Index own = 0;
  std::span<const Index> others;
  std::span<const Index> shared;
};

/// out[j] = ln((J_first + epsilon) / (J_second + epsilon)), where J is the Jaccard index of the row and
/// partner j; zero where either union is empty.
void log_jaccard_ratios(const Overlaps& first, const Overlaps& second, double epsilon, std::span<float> out);

}  // namespace oncoloom::compute
