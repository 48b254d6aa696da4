#include "oncoloom/compute/bits.hpp"

#include <cmath>

#include "oncoloom/compute/rank_two.hpp"
#include "support/networks.hpp"

// Each kernel against a plain loop, on every instruction set.
namespace oncoloom::test {
namespace {

constexpr std::size_t width = 2 * compute::strip_bits;

TEST(BitKernels, ColumnsArePickedAndTransposed) {
  Random random(1);
  const BitMatrix bits = random_bits(70, width, 0.4, random);
  Indices columns = random.permutation(width);
  columns.resize(600);
  columns[7] = absent;
  const compute::ColumnPicker picker(width, columns);
  columns.resize(width, absent);
  on_every_target([&] {
    std::vector<Word> scratch;
    for (const std::size_t count : {1U, 37U, 64U}) {
      BitMatrix out(count + 2, width);
      picker.pick(bits, count, out, 1, scratch);
      Indices rows = all_indices(count);
      rows.insert(rows.begin(), absent);
      rows.push_back(absent);
      EXPECT_TRUE(out == bits.select(rows, columns)) << count;
    }
    Indices rows = random.permutation(70);
    const BitMatrix turned = compute::transposed(bits, rows, compute::strip_bits);
    rows.resize(compute::strip_bits, absent);
    EXPECT_TRUE(turned == bits.select(rows, all_indices(compute::strip_bits)).transposed());
  });
}

TEST(BitKernels, ColumnsAreCountedAndCompared) {
  Random random(2);
  const BitMatrix bits = random_bits(300, width, 0.9, random);
  on_every_target([&] {
    for (const std::size_t count : {0U, 1U, 3U, 8U, 21U, 300U}) {
      Indices rows = random.permutation(300);
      rows.resize(count);
      const Indices expected = bits.select_rows(rows).column_counts();
      Indices counts(width, 9);
      compute::count_columns(bits, rows, counts);
      EXPECT_EQ(counts, expected);
      for (const std::size_t threshold : {std::size_t{0}, count * 9 / 10, count + 1}) {
        BitMatrix above(1, compute::strip_bits);
        compute::more_than(bits, rows, threshold, compute::strip_words, above.row(0));
        for (std::size_t j = 0; j < above.cols(); ++j) {
          ASSERT_EQ(above(0, j), expected[compute::strip_bits + j] > threshold);
        }
      }
    }
    const Indices bounds{1, 1, 12, 16};
    Indices shared(3);
    compute::count_by_cell(bits.row(0), bits.row(1), bounds, shared);
    for (std::size_t c = 0; c < 3; ++c) {
      EXPECT_EQ(shared[c], indices_where(bounds[c + 1] * word_bits, [&](Index j) {
                             return j >= bounds[c] * word_bits && bits(0, j) && bits(1, j);
                           }).size());
    }
  });
}

TEST(BitKernels, ValuesAreAddedAndSummedWhereBitsAreSet) {
  Random random(4);
  const BitMatrix bits = random_bits(2, width, 0.3, random);
  on_every_target([&] {
    std::vector<float> values(width, 1);
    compute::add_where(bits.row(0), 2, values);
    double expected = 0;
    for_each_one(bits.row(1), [&](Index j) { expected += bits(0, j) ? 3 : 1; });
    EXPECT_EQ(compute::sum_where(bits.row(1), values), expected);
  });
}

TEST(BitKernels, SumsRoundAlikeOnEveryTarget) {
  Random random(5);
  const BitMatrix bits = random_bits(20, width, 0.3, random);
  std::vector<float> values(width);
  for (float& value : values) value = static_cast<float>(random.normal());
  for (std::size_t row = 0; row < bits.rows(); ++row) {
    const double widest = compute::sum_where(bits.row(row), values);
    on_every_target([&] { EXPECT_EQ(compute::sum_where(bits.row(row), values), widest); });
  }
}

TEST(BitKernels, JaccardRatios) {
  const Indices cases{0, 5, 9, 2, 7, 1, 3, 8, 4};
  const Indices none(9);
  const Indices controls{4, 6, 0, 9, 9, 2, 5, 7, 3};
  const Indices shared{2, 3, 0, 0, 1, 2, 3, 0, 1};
  on_every_target([&] {
    std::vector<float> ratios(9);
    compute::log_jaccard_ratios({0, cases, none}, {3, controls, shared}, 0.01, ratios);
    EXPECT_EQ(ratios[0], 0);  // no case carries either
    EXPECT_EQ(ratios[3], 0);  // no one carries both
    for (std::size_t j = 1; j < 9; ++j) {
      EXPECT_NEAR(ratios[j], std::log(0.01 / (shared[j] / (3.0 + controls[j] - shared[j]) + 0.01)), 1e-6);
    }
  });
}

TEST(BitKernels, RankTwoProducts) {
  Random random(3);
  for (const std::size_t length : {3U, 32U, 45U}) {
    const Matrix<float> matrix = random_matrix(11, length, random);
    const Matrix<float> vectors = random_matrix(2, length, random);
    on_every_target([&] {
      compute::BlockPairs dots;
      compute::dot_pairs({matrix, 5}, vectors, dots);
      Matrix<float> sums = vectors;
      compute::add_pairs({matrix, 5}, dots, sums);
      Matrix<float> expected = vectors;
      for (std::size_t at = 0; at < 2 * compute::rank_two_rows; ++at) {
        const auto row = matrix.row(std::min<std::size_t>(10, 5 + at / 2));
        float dot = 0;
        for (std::size_t j = 0; j < length; ++j) dot += row[j] * vectors(at % 2, j);
        EXPECT_NEAR(dots[at % 2][at / 2], dot, 1e-4);
        for (std::size_t j = 0; j < length; ++j) expected(at % 2, j) += dot * row[j];
      }
      expect_close(sums.flat(), expected.flat(), 1e-5);
    });
  }
}

}  // namespace
}  // namespace oncoloom::test
