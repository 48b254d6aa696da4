#include "oncoloom/compute/bits.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/bits.cpp"
#include <hwy/foreach_target.h>

#include "compute/exact-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

using Words = hn::CappedTag<Word, strip_words>;
using Bits = hn::Vec<Words>;
constexpr Words dw;

/// Exchanges the blocks of `Shift` bits that lie off the diagonal of two rows.
template <int Shift>
HWY_INLINE void exchange(Bits& upper, Bits& lower) {
  const Bits mask = hn::Set(dw, ~Word{0} / ((Word{1} << Shift) + 1));
  const Bits moved = hn::And(hn::Xor(hn::ShiftRight<Shift>(upper), lower), mask);
  lower = hn::Xor(lower, moved);
  upper = hn::Xor(upper, hn::ShiftLeft<Shift>(moved));
}

/// Three of a transposition's six rounds, on eight rows that are `Shift` apart.
template <int Shift>
HWY_INLINE void exchange_eight(Bits* rows) {
  for (const int i : {0, 1, 2, 3}) exchange<4 * Shift>(rows[i], rows[i + 4]);
  for (const int i : {0, 1, 4, 5}) exchange<2 * Shift>(rows[i], rows[i + 2]);
  for (const int i : {0, 2, 4, 6}) exchange<Shift>(rows[i], rows[i + 1]);
}

/// Transposes a strip's eight blocks of 64 x 64 bits, each in a lane: from(i) and to(i) are the rows.
template <class From, class To>
HWY_INLINE void transpose_strip(const From& from, const To& to) {
  for (std::size_t lane = 0; lane < strip_words; lane += hn::Lanes(dw)) {
    Bits block[word_bits];
    Bits rows[8];
    for (std::size_t k = 0; k < 8; ++k) {
      for (std::size_t i = 0; i < 8; ++i) rows[i] = hn::LoadU(dw, from(k + 8 * i) + lane);
      exchange_eight<8>(rows);
      for (std::size_t i = 0; i < 8; ++i) block[k + 8 * i] = rows[i];
    }
    for (std::size_t k = 0; k < 8; ++k) {
      for (std::size_t i = 0; i < 8; ++i) rows[i] = block[8 * k + i];
      exchange_eight<1>(rows);
      for (std::size_t i = 0; i < 8; ++i) hn::StoreU(rows[i], dw, to(8 * k + i) + lane);
    }
  }
}

void pick_columns(const BitMatrix& in, std::size_t count, const Indices& sources, BitMatrix& out,
                  std::size_t first_row, Word* columns) {
  // Past `count`, the last row is read again and the results are thrown away.
  for (std::size_t first = 0; first < in.words().cols(); first += strip_words) {
    transpose_strip([&](std::size_t i) { return in.row(HWY_MIN(i, count - 1)).data() + first; },
                    [&](std::size_t i) { return columns + first * word_bits + i * strip_words; });
  }
  alignas(64) Word picked[strip_bits];
  for (std::size_t first = 0; first < out.words().cols(); first += strip_words) {
    for (std::size_t j = 0; j < strip_bits; ++j) picked[j] = columns[sources[first * word_bits + j]];
    transpose_strip(
        [&](std::size_t i) { return picked + i * strip_words; },
        [&](std::size_t i) { return i < count ? out.row(first_row + i).data() + first : picked; });
  }
}

void transpose_rows(const BitMatrix& bits, std::span<const Index> rows, BitMatrix& out) {
  alignas(64) static constexpr Word none[strip_words] = {};
  alignas(64) Word columns[strip_bits];
  for (std::size_t first = 0; first * word_bits < out.rows(); first += strip_words) {
    for (std::size_t row = 0; row < rows.size(); row += word_bits) {
      transpose_strip(
          [&](std::size_t i) {
            return row + i < rows.size() ? bits.row(rows[row + i]).data() + first : none;
          },
          [&](std::size_t i) { return columns + i * strip_words; });
      for (std::size_t w = 0; w < strip_words; ++w) {
        for (std::size_t i = 0; i < word_bits; ++i) {
          out.row((first + w) * word_bits + i)[row / word_bits] = columns[i * strip_words + w];
        }
      }
    }
  }
}

/// A count for each column of a vector, with bit p of them all in planes[p].
struct Counters {
  Bits planes[32];
  std::size_t used;

  /// Adds `a` and `b` to `sum`, and returns the carry.
  static HWY_INLINE Bits add_two(Bits& sum, Bits a, Bits b) {
    const Bits odd = hn::Xor(a, b);
    const Bits carry = hn::Or(hn::And(odd, sum), hn::AndNot(odd, a));
    sum = hn::Xor(sum, odd);
    return carry;
  }

  HWY_INLINE void add(Bits carry, std::size_t plane) {
    for (; plane < used; ++plane) {
      const Bits before = planes[plane];
      planes[plane] = hn::Xor(before, carry);
      carry = hn::And(before, carry);
    }
  }

  /// Harley and Seal's carry-save adders take eight rows for one carry into the higher planes.
  HWY_INLINE Counters(const BitMatrix& bits, std::span<const Index> rows, std::size_t word)
      : used(std::bit_width(rows.size())) {
    const Word* start = bits.words().data() + word;
    const std::size_t stride = bits.words().cols();
    const auto row = [&](std::size_t i) HWY_ATTR { return hn::LoadU(dw, start + rows[i] * stride); };
    for (std::size_t plane = 0; plane < used; ++plane) planes[plane] = hn::Zero(dw);
    Bits ones = hn::Zero(dw);
    Bits twos = ones;
    Bits fours = ones;
    const auto add_four = [&](std::size_t i) HWY_ATTR {
      const Bits first = add_two(ones, row(i), row(i + 1));
      return add_two(twos, first, add_two(ones, row(i + 2), row(i + 3)));
    };
    std::size_t i = 0;
    for (; i + 8 <= rows.size(); i += 8) {
      const Bits first = add_four(i);
      add(add_two(fours, first, add_four(i + 4)), 3);
    }
    planes[0] = ones;
    planes[1] = twos;
    planes[2] = fours;
    for (; i < rows.size(); ++i) add(row(i), 0);
  }
};

void count_columns(const BitMatrix& bits, std::span<const Index> rows, std::span<Index> counts) {
  alignas(64) Word planes[32][strip_words];
  for (std::size_t word = 0; word * word_bits < counts.size(); word += hn::Lanes(dw)) {
    const Counters counters(bits, rows, word);
    for (std::size_t p = 0; p < counters.used; ++p) hn::Store(counters.planes[p], dw, planes[p]);
    for (std::size_t bit = 0; bit < hn::Lanes(dw) * word_bits; bit += hn::Lanes(du)) {
      auto count = hn::Zero(du);
      for (std::size_t p = counters.used; p-- > 0;) {
        count = hn::Sub(hn::Add(count, count), hn::VecFromMask(du, bits_as_mask(planes[p], bit)));
      }
      hn::StoreU(count, du, &counts[word * word_bits + bit]);
    }
  }
}

void more_than(const BitMatrix& bits, std::span<const Index> rows, std::size_t threshold,
               std::size_t first_word, std::span<Word> out) {
  const std::size_t bound = HWY_MIN(threshold, rows.size());
  for (std::size_t word = 0; word < out.size(); word += hn::Lanes(dw)) {
    const Counters counters(bits, rows, first_word + word);
    Bits above = hn::Zero(dw);
    for (std::size_t p = 0; p < counters.used; ++p) {
      above = (bound >> p & 1) != 0 ? hn::And(above, counters.planes[p]) : hn::Or(above, counters.planes[p]);
    }
    hn::StoreU(above, dw, &out[word]);
  }
}

void count_by_cell(const Word* a, const Word* b, std::span<const Index> bounds, Index* counts) {
  for (std::size_t cell = 0; cell + 1 < bounds.size(); ++cell) {
    counts[cell] = shared_ones(a + bounds[cell], b + bounds[cell], bounds[cell + 1] - bounds[cell]);
  }
}

HWY_INLINE hn::Mask<Floats> lanes_of(Word word, std::size_t bit) {
#if HWY_MAX_BYTES >= 32  // whole bytes
  const Word shifted = word >> bit;
  return hn::LoadMaskBits(df, reinterpret_cast<const std::uint8_t*>(&shifted));
#else
  return hn::RebindMask(df, bits_as_mask(&word, bit));
#endif
}

void add_where(std::span<const Word> bits, float amount, std::span<float> values) {
  for (std::size_t w = 0; w < bits.size(); ++w) {
    const Word word = bits[w];
    float* at = &values[w * word_bits];
    for (std::size_t bit = 0; bit < word_bits; bit += hn::Lanes(df)) {
      const Vec before = hn::LoadU(df, at + bit);
      hn::StoreU(hn::IfThenElse(lanes_of(word, bit), hn::Add(before, splat(amount)), before), df, at + bit);
    }
  }
}

double sum_where(std::span<const Word> bits, std::span<const float> values) {
  // Every target adds in the order of the widest, since rounding here could move a sample to another stratum.
  constexpr std::size_t widest = 16;
  constexpr std::size_t lanes = hn::MaxLanes(df);
  Vec totals[widest / lanes];
  for (Vec& total : totals) total = zeros();
  for (std::size_t w = 0; w < bits.size(); ++w) {
    for (std::size_t part = 0; part < widest / lanes; ++part) {
      Vec sum = zeros();
      for (std::size_t bit = part * lanes; bit < word_bits; bit += widest) {
        sum = hn::Add(
            sum, hn::IfThenElseZero(lanes_of(bits[w], bit), hn::LoadU(df, &values[w * word_bits + bit])));
      }
      totals[part] = hn::Add(totals[part], sum);
    }
  }
  float sums[widest];
  for (std::size_t part = 0; part < widest / lanes; ++part) hn::StoreU(totals[part], df, sums + part * lanes);
  for (std::size_t half = widest / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
  return sums[0];
}

template <class D>
HWY_INLINE hn::Vec<D> as_doubles(D d, const Index* counts) {
  return hn::PromoteTo(
      d, hn::LoadU(hn::Rebind<std::int32_t, D>(), reinterpret_cast<const std::int32_t*>(counts)));
}

void log_jaccard_ratios(const Overlaps& first, const Overlaps& second, double epsilon, std::span<float> out) {
  sweep_exactly(hn::CappedTag<double, 8>(), out.size(), [&](auto d, std::size_t j) HWY_ATTR {
    using D = decltype(d);
    const auto load = [&](const Overlaps& of, hn::Vec<D>& either) HWY_ATTR {
      const auto shared = as_doubles(d, &of.shared[j]);
      either = hn::Sub(hn::Add(hn::Set(d, of.own), as_doubles(d, &of.others[j])), shared);
      return shared;
    };
    hn::Vec<D> first_union;
    hn::Vec<D> second_union;
    const auto first_shared = load(first, first_union);
    const auto second_shared = load(second, second_union);
    // Both sides of the ratio are multiplied by both unions, which leaves one division.
    const auto unions = hn::Mul(first_union, second_union);
    const auto offset = hn::Mul(unions, hn::Set(d, epsilon));
    const auto ratio = hn::Div(hn::MulAdd(first_shared, second_union, offset),
                               hn::MulAdd(second_shared, first_union, offset));
    const auto defined = hn::IfThenElse(hn::Eq(unions, hn::Zero(d)), hn::Set(d, 1), ratio);
    const hn::Rebind<float, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, hn::Log(d, defined)), narrow, &out[j]);
  });
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {
namespace {

/// Where transpose_strip() leaves a column.
Index transposed_place(std::size_t column) {
  return static_cast<Index>(column / strip_bits * strip_bits + column % word_bits * strip_words +
                            column % strip_bits / word_bits);
}

}  // namespace

HWY_EXPORT(pick_columns);
HWY_EXPORT(transpose_rows);
HWY_EXPORT(count_columns);
HWY_EXPORT(more_than);
HWY_EXPORT(count_by_cell);
HWY_EXPORT(add_where);
HWY_EXPORT(sum_where);
HWY_EXPORT(log_jaccard_ratios);

ColumnPicker::ColumnPicker(std::size_t input_cols, std::span<const Index> columns)
    : input_cols_(input_cols), sources_(padded_bits(columns.size()), static_cast<Index>(input_cols)) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (columns[j] != absent) sources_[transposed_place(j)] = transposed_place(columns[j]);
  }
}

void ColumnPicker::pick(const BitMatrix& in, std::size_t count, BitMatrix& out, std::size_t first_row,
                        std::vector<Word>& scratch) const {
  scratch.resize(input_cols_ + 1);
  scratch.back() = 0;
  HWY_DYNAMIC_DISPATCH(pick_columns)(in, count, sources_, out, first_row, scratch.data());
}

BitMatrix transposed(const BitMatrix& bits, std::span<const Index> rows, std::size_t cols) {
  BitMatrix out(cols, padded_bits(rows.size()));
  HWY_DYNAMIC_DISPATCH(transpose_rows)(bits, rows, out);
  return out;
}

void count_columns(const BitMatrix& bits, std::span<const Index> rows, std::span<Index> counts) {
  HWY_DYNAMIC_DISPATCH(count_columns)(bits, rows, counts);
}

void more_than(const BitMatrix& bits, std::span<const Index> rows, std::size_t threshold,
               std::size_t first_word, std::span<Word> out) {
  HWY_DYNAMIC_DISPATCH(more_than)(bits, rows, threshold, first_word, out);
}

void count_by_cell(std::span<const Word> a, std::span<const Word> b, std::span<const Index> bounds,
                   std::span<Index> counts) {
  HWY_DYNAMIC_DISPATCH(count_by_cell)(a.data(), b.data(), bounds, counts.data());
}

void add_where(std::span<const Word> bits, float amount, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(add_where)(bits, amount, values);
}

double sum_where(std::span<const Word> bits, std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(sum_where)(bits, values);
}

void log_jaccard_ratios(const Overlaps& first, const Overlaps& second, double epsilon, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(log_jaccard_ratios)(first, second, epsilon, out);
}

}  // namespace oncoloom::compute
#endif
