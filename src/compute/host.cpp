#include "oncoloom/compute/host.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/targets.hpp"
#include "oncoloom/core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/host.cpp"
#include <hwy/foreach_target.h>

#include "compute/exact-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

using Doubles = hn::CappedTag<double, 8>;
constexpr Doubles dd;

Index count_both(std::span<const Word> a, std::span<const Word> b) {
  return shared_ones(a.data(), b.data(), a.size());
}

void count_shared(std::span<const Word> words, const BitMatrix& rows, std::size_t first_word,
                  std::span<Index> counts) {
  for (std::size_t r = 0; r < counts.size(); ++r) {
    counts[r] = shared_ones(words.data(), rows.row(r).data() + first_word, words.size());
  }
}

void add_bits(std::span<const Word> words, std::span<Index> counts) {
  for (std::size_t w = 0; w < words.size(); ++w) {
    const Word word = words[w];
    if (word == 0) continue;
    for (std::size_t bit = 0; bit < word_bits; bit += hn::Lanes(du)) {
      Index* count = counts.data() + w * word_bits + bit;
      hn::StoreU(hn::Sub(hn::LoadU(du, count), hn::VecFromMask(du, bits_as_mask(&word, bit))), du, count);
    }
  }
}

HWY_INLINE hn::Vec<Doubles> load_doubles(const double* values) { return hn::LoadU(dd, values); }
HWY_INLINE hn::Vec<Doubles> load_doubles(const float* values) {
  return hn::PromoteTo(dd, hn::LoadU(hn::Rebind<float, Doubles>(), values));
}

/// `Rows` rows against `Vectors` vectors, so that each value loaded is used several times. Every dot
/// product is summed in the same order, so equal rows give equal results.
template <std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void dot_block(const T* rows, const double* vectors, std::size_t length, double* out,
                          std::size_t out_stride) {
  hn::Vec<Doubles> sums[Rows * Vectors];
  for (auto& sum : sums) sum = hn::Zero(dd);
  std::size_t whole = 0;
  for (; whole + hn::Lanes(dd) <= length; whole += hn::Lanes(dd)) {
    for (std::size_t r = 0; r < Rows; ++r) {
      const auto values = load_doubles(rows + r * length + whole);
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r * Vectors + v] =
            hn::MulAdd(values, hn::LoadU(dd, vectors + v * length + whole), sums[r * Vectors + v]);
      }
    }
  }
  for (std::size_t r = 0; r < Rows; ++r) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      double sum = sum_lanes(dd, sums[r * Vectors + v]);
      for (std::size_t j = whole; j < length; ++j) sum += rows[r * length + j] * vectors[v * length + j];
      out[v * out_stride + r] = sum;
    }
  }
}

template <std::size_t Vectors, class T>
void dot_all_rows(const T* rows, std::size_t count, const double* vectors, std::size_t length, double* out,
                  std::size_t out_stride) {
  constexpr std::size_t block = 4;
  std::size_t i = 0;
  for (; i + block <= count; i += block)
    dot_block<block, Vectors>(rows + i * length, vectors, length, out + i, out_stride);
  for (; i < count; ++i) dot_block<1, Vectors>(rows + i * length, vectors, length, out + i, out_stride);
}

template <class T>
void dot_all(const T* rows, std::size_t count, const double* vectors, std::size_t vector_count,
             std::size_t length, double* out, std::size_t out_stride) {
  constexpr std::size_t block = HWY_MAX_BYTES >= 64 ? 4 : 2;  // as the registers allow
  std::size_t v = 0;
  const auto take = [&](auto size) HWY_ATTR {
    for (; v + size <= vector_count; v += size) {
      dot_all_rows<size>(rows, count, vectors + v * length, length, out + v * out_stride, out_stride);
    }
  };
  take(std::integral_constant<std::size_t, block>());
  take(std::integral_constant<std::size_t, 2>());
  take(std::integral_constant<std::size_t, 1>());
}

void dot_rows(const Matrix<float>& matrix, std::size_t first, std::size_t count,
              const Matrix<double>& vectors, Matrix<double>& out) {
  dot_all(matrix.row(first).data(), count, vectors.data(), vectors.rows(), matrix.cols(), out.data() + first,
          matrix.rows());
}

void dot_double_rows(std::span<const double> rows, std::span<const double> vectors, std::size_t length,
                     std::span<double> out) {
  dot_all(rows.data(), rows.size() / length, vectors.data(), vectors.size() / length, length, out.data(),
          rows.size() / length);
}

void add_scaled(double factor, std::span<const double> values, std::span<double> out) {
  sweep_exactly(dd, values.size(), [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, &values[i]), hn::LoadU(d, &out[i])), d, &out[i]);
  });
}

template <std::size_t Vectors, class D>
HWY_INLINE void distance_block(D d, const Matrix<double>& points, std::size_t from, std::size_t first,
                               double* out) {
  hn::Vec<D> sums[Vectors];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (std::size_t dimension = 0; dimension < points.rows(); ++dimension) {
    const double* row = points.row(dimension).data();
    const auto origin = hn::Set(d, row[from]);
    for (std::size_t v = 0; v < Vectors; ++v) {
      const auto gap = hn::Sub(hn::LoadU(d, row + first + v * hn::Lanes(d)), origin);
      sums[v] = hn::MulAdd(gap, gap, sums[v]);
    }
  }
  for (std::size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[v], d, out + first + v * hn::Lanes(d));
}

void squared_distances(const Matrix<double>& points, std::size_t from, std::span<double> out) {
  constexpr std::size_t block = 8;
  std::size_t done = 0;
  for (; done + block * hn::Lanes(dd) <= out.size(); done += block * hn::Lanes(dd)) {
    distance_block<block>(dd, points, from, done, out.data());
  }
  sweep_exactly(dd, out.size() - done, [&](auto d, std::size_t i) HWY_ATTR {
    distance_block<1>(d, points, from, done + i, out.data());
  });
}

double weighted_root_sum(std::span<const double> squares, std::span<const double> weights) {
  auto sums = hn::Zero(dd);
  std::size_t i = 0;
  for (; i + hn::Lanes(dd) <= squares.size(); i += hn::Lanes(dd)) {
    sums = hn::MulAdd(hn::Sqrt(hn::LoadU(dd, &squares[i])), hn::LoadU(dd, &weights[i]), sums);
  }
  double sum = sum_lanes(dd, sums);
  for (; i < squares.size(); ++i) sum += std::sqrt(squares[i]) * weights[i];
  return sum;
}

double ward_costs(double size, std::span<const double> sizes, std::span<double> squares) {
  const auto own = hn::Set(dd, size);
  auto lowest = hn::Set(dd, std::numeric_limits<double>::infinity());
  std::size_t i = 0;
  for (; i + hn::Lanes(dd) <= squares.size(); i += hn::Lanes(dd)) {
    const auto other = hn::LoadU(dd, &sizes[i]);
    const auto cost = hn::Mul(hn::LoadU(dd, &squares[i]), hn::Div(hn::Mul(own, other), hn::Add(own, other)));
    hn::StoreU(cost, dd, &squares[i]);
    lowest = hn::Min(lowest, cost);
  }
  double least = hn::GetLane(hn::MinOfLanes(dd, lowest));
  for (; i < squares.size(); ++i) {
    squares[i] *= size * sizes[i] / (size + sizes[i]);
    least = std::min(least, squares[i]);
  }
  return least;
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(count_both);
HWY_EXPORT(count_shared);
HWY_EXPORT(add_bits);
HWY_EXPORT(dot_rows);
HWY_EXPORT(dot_double_rows);
HWY_EXPORT(add_scaled);
HWY_EXPORT(squared_distances);
HWY_EXPORT(weighted_root_sum);
HWY_EXPORT(ward_costs);

Index count_ones(std::span<const Word> words) { return count_shared(words, words); }

Index count_shared(std::span<const Word> a, std::span<const Word> b) {
  return HWY_DYNAMIC_DISPATCH(count_both)(a, b);
}

void count_shared(std::span<const Word> words, const BitMatrix& rows, std::size_t first_word,
                  std::span<Index> counts) {
  HWY_DYNAMIC_DISPATCH(count_shared)(words, rows, first_word, counts);
}

void add_bits(std::span<const Word> words, std::span<Index> counts) {
  HWY_DYNAMIC_DISPATCH(add_bits)(words, counts);
}

void dot_rows(const Matrix<float>& matrix, const Matrix<double>& vectors, Matrix<double>& out) {
  constexpr std::size_t worth_a_thread = std::size_t{1} << 18;
  const std::size_t together = 16 * (1 + worth_a_thread / 16 / (matrix.cols() + 1));
  parallel_blocks(matrix.rows(), together, [&](std::size_t first, std::size_t count) {
    HWY_DYNAMIC_DISPATCH(dot_rows)(matrix, first, count, vectors, out);
  });
}

void dot_rows(std::span<const double> rows, std::span<const double> vectors, std::size_t length,
              std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(dot_double_rows)(rows, vectors, length, out);
}

void add_scaled(double factor, std::span<const double> values, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(factor, values, out);
}

void squared_distances(const Matrix<double>& points, std::size_t from, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(squared_distances)(points, from, out);
}

double weighted_root_sum(std::span<const double> squares, std::span<const double> weights) {
  return HWY_DYNAMIC_DISPATCH(weighted_root_sum)(squares, weights);
}

double ward_costs(double size, std::span<const double> sizes, std::span<double> squares) {
  return HWY_DYNAMIC_DISPATCH(ward_costs)(size, sizes, squares);
}

}  // namespace oncoloom::compute
#endif
