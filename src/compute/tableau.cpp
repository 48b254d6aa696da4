#include "oncoloom/compute/tableau.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/tableau.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

using Doubles = hn::CappedTag<double, 8>;
using Single = hn::CappedTag<double, 1>;

/// Adds `Rows` x `Vectors` of the product, over all of `rows`, to `out`. With few weights, it meanwhile
/// fetches what lies `ahead` of those rows.
template <std::size_t Rows, std::size_t Vectors, class D>
HWY_INLINE void combine_tile(D d, const double* weights, std::size_t weight_stride, View rows, double* out,
                             std::size_t out_stride, std::size_t ahead) {
  const std::size_t lanes = hn::Lanes(d);
  hn::Vec<D> sums[Rows][Vectors];
  for (std::size_t r = 0; r < Rows; ++r) {
    for (std::size_t v = 0; v < Vectors; ++v) sums[r][v] = hn::LoadU(d, out + r * out_stride + v * lanes);
  }
  for (std::size_t i = 0; i < rows.rows; ++i) {
    if constexpr (Rows <= 2) __builtin_prefetch(row_of(rows, i) + ahead, 0, 2);
    for (std::size_t v = 0; v < Vectors; ++v) {
      const auto value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), row_of(rows, i) + v * lanes));
      for (std::size_t r = 0; r < Rows; ++r) {
        sums[r][v] = hn::MulAdd(hn::Set(d, weights[r * weight_stride + i]), value, sums[r][v]);
      }
    }
  }
  for (std::size_t r = 0; r < Rows; ++r) {
    for (std::size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[r][v], d, out + r * out_stride + v * lanes);
  }
}

template <std::size_t Rows>
HWY_INLINE void combine_strip(const double* weights, std::size_t weight_stride, View rows, double* out,
                              std::size_t out_stride, std::size_t ahead) {
  const std::size_t width = 2 * hn::Lanes(Doubles());
  std::size_t j = 0;
  for (; j + width <= rows.cols; j += width) {
    combine_tile<Rows, 2>(Doubles(), weights, weight_stride, rows.col_range(j, width), out + j, out_stride,
                          ahead);
  }
  for (; j < rows.cols; ++j) {
    combine_tile<Rows, 1>(Single(), weights, weight_stride, rows.col_range(j, 1), out + j, out_stride, ahead);
  }
}

void combine_rows(const Matrix<double>& weights, View rows, Matrix<double>& out, std::size_t first_col) {
  // A few weights wait on memory, which streams best a few rows at a time. Many wait on arithmetic.
  const std::size_t depth = weights.rows() > 4 ? 64 : 8;
  for (std::size_t i = 0; i < rows.rows; i += depth) {
    const View block = rows.row_range(i, std::min(depth, rows.rows - i));
    const std::size_t ahead = i + 2 * depth <= rows.rows ? depth * rows.stride : 0;
    std::size_t r = 0;
    for (; r + 6 <= weights.rows(); r += 6) {
      combine_strip<6>(&weights(r, i), weights.cols(), block, &out(r, first_col), out.cols(), ahead);
    }
    for (; r + 2 <= weights.rows(); r += 2) {
      combine_strip<2>(&weights(r, i), weights.cols(), block, &out(r, first_col), out.cols(), ahead);
    }
    if (r < weights.rows()) {
      combine_strip<1>(&weights(r, i), weights.cols(), block, &out(r, first_col), out.cols(), ahead);
    }
  }
}

constexpr Doubles dd;
using Wide = hn::Vec<Doubles>;
using Pair = Paired<double>;
using Row = Paired<double*>;

HWY_INLINE Wide wide(double value) { return hn::Set(dd, value); }

/// out -= weights.plain x, and under Q also weights.squared times the plain part of x.
HWY_INLINE void subtract(const Pair& weights, Wide plain, Wide squared, Wide& out_plain, Wide& out_squared) {
  out_plain = hn::NegMulAdd(wide(weights.plain), plain, out_plain);
  out_squared =
      hn::NegMulAdd(wide(weights.plain), squared, hn::NegMulAdd(wide(weights.squared), plain, out_squared));
}

template <std::size_t Count>
HWY_INLINE void project_rows(Tableau::Rows rows, std::size_t first, const Pair* weights, Row out) {
  Pair own[Count];
  std::copy_n(weights + first, Count, own);
  for (std::size_t j = 0; j < rows.stride; j += hn::Lanes(dd)) {
    Wide r = hn::Load(dd, out.plain + j);
    Wide q = hn::Load(dd, out.squared + j);
    for (std::size_t i = 0; i < Count; ++i) {
      const Row row = rows[first + i];
      subtract(own[i], hn::Load(dd, row.plain + j), hn::Load(dd, row.squared + j), r, q);
    }
    hn::Store(r, dd, out.plain + j);
    hn::Store(q, dd, out.squared + j);
  }
}

/// Subtracts from `out` each row times its weights.
void project(Tableau::Rows rows, std::span<const Pair> weights, Row out) {
  std::size_t i = 0;
  for (; i + 4 <= weights.size(); i += 4) project_rows<4>(rows, i, weights.data(), out);
  for (; i < weights.size(); ++i) project_rows<1>(rows, i, weights.data(), out);
}

/// Turns the entering feature's residual products into its row of the tableau, and updates `residuals`.
void enter(Row row, Pair own, Row residuals, std::size_t count) {
  const Wide inverse = wide(1 / own.plain);
  for (std::size_t j = 0; j < count; j += hn::Lanes(dd)) {
    const Wide r = hn::Load(dd, row.plain + j);
    const Wide q = hn::Load(dd, row.squared + j);
    const Wide t = hn::Mul(r, inverse);
    const Wide rest = hn::NegMulAdd(t, wide(own.squared), q);
    hn::Store(t, dd, row.plain + j);
    hn::Store(hn::Mul(rest, inverse), dd, row.squared + j);
    hn::Store(hn::NegMulAdd(t, r, hn::Load(dd, residuals.plain + j)), dd, residuals.plain + j);
    hn::Store(hn::NegMulAdd(t, hn::Add(q, rest), hn::Load(dd, residuals.squared + j)), dd,
              residuals.squared + j);
  }
}

/// Makes the pivot row `out` from the leaving member's `row`, as that is once `entered` is subtracted from
/// it, and updates `residuals`. `dual` is the member's u A u and u Q u by then.
void leave(Row row, Pair weights, Row entered, Pair dual, Row out, Row residuals, std::size_t count) {
  const Wide inverse = wide(1 / dual.plain);
  for (std::size_t j = 0; j < count; j += hn::Lanes(dd)) {
    Wide b = hn::Load(dd, row.plain + j);
    Wide p = hn::Load(dd, row.squared + j);
    subtract(weights, hn::Load(dd, entered.plain + j), hn::Load(dd, entered.squared + j), b, p);
    const Wide t = hn::Mul(b, inverse);
    const Wide s = hn::MulAdd(t, wide(dual.squared), p);
    hn::Store(b, dd, out.plain + j);
    hn::Store(s, dd, out.squared + j);
    hn::Store(hn::MulAdd(t, b, hn::Load(dd, residuals.plain + j)), dd, residuals.plain + j);
    hn::Store(hn::MulAdd(t, hn::Add(p, s), hn::Load(dd, residuals.squared + j)), dd, residuals.squared + j);
  }
}

template <std::size_t Count>
HWY_INLINE void eliminate_rows(Tableau::Rows rows, std::size_t first, const Pair* entering, Row entered,
                               const Pair* leaving, Row left) {
  Pair of_entered[Count];
  Pair of_left[Count];
  std::copy_n(entering + first, Count, of_entered);
  std::copy_n(leaving + first, Count, of_left);
  for (std::size_t j = 0; j < rows.stride; j += hn::Lanes(dd)) {
    const Paired<Wide> one{hn::Load(dd, entered.plain + j), hn::Load(dd, entered.squared + j)};
    const Paired<Wide> two{hn::Load(dd, left.plain + j), hn::Load(dd, left.squared + j)};
    for (std::size_t i = 0; i < Count; ++i) {
      const Row row = rows[first + i];
      Wide b = hn::Load(dd, row.plain + j);
      Wide p = hn::Load(dd, row.squared + j);
      subtract(of_entered[i], one.plain, one.squared, b, p);
      subtract(of_left[i], two.plain, two.squared, b, p);
      hn::Store(b, dd, row.plain + j);
      hn::Store(p, dd, row.squared + j);
    }
  }
}

/// Subtracts from each row its multiples of the two pivot rows; `entered` is the last row, so it changes
/// last. The others go backwards, since project() has just left the later ones in the cache.
void eliminate(Tableau::Rows rows, std::span<const Pair> entering, Row entered, const Pair* leaving,
               Row left) {
  std::size_t i = entering.size() - 1;
  for (; i >= 2; i -= 2) eliminate_rows<2>(rows, i - 2, entering.data(), entered, leaving, left);
  if (i == 1) eliminate_rows<1>(rows, 0, entering.data(), entered, leaving, left);
  eliminate_rows<1>(rows, entering.size() - 1, entering.data(), entered, leaving, left);
}

void find_gains(Row row, Pair dual, Row residuals, std::size_t count, double floor,
                std::vector<Tableau::Gain>& found) {
  const Wide inverse = wide(1 / dual.plain);
  for (std::size_t j = 0; j < count; j += hn::Lanes(dd)) {
    const Wide b = hn::Load(dd, row.plain + j);
    const Wide p = hn::Load(dd, row.squared + j);
    const Wide t = hn::Mul(b, inverse);
    const Wide shared =
        hn::MulAdd(t, hn::MulAdd(t, wide(dual.squared), hn::Add(p, p)), hn::Load(dd, residuals.squared + j));
    const Wide own = hn::MulAdd(t, b, hn::Load(dd, residuals.plain + j));
    const auto above = hn::Gt(shared, hn::Mul(own, wide(floor)));
    if (HWY_LIKELY(hn::AllFalse(dd, above))) continue;
    alignas(64) double gains[8];
    hn::Store(hn::Div(shared, own), dd, gains);
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(dd, above, bits);
    for (unsigned rest = bits[0]; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      found.push_back({static_cast<Index>(j + lane), gains[lane]});
    }
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {
namespace {

enum Scratch : std::uint8_t { residual_row, leaving_row, scratch_rows };

/// A whole and odd number of cache lines, so that rows are aligned and do not contend for one cache set.
std::size_t stride_for(std::size_t features) { return 8 * ((features + 7) / 8 | 1); }

}  // namespace

HWY_EXPORT(combine_rows);
HWY_EXPORT(project);
HWY_EXPORT(enter);
HWY_EXPORT(leave);
HWY_EXPORT(eliminate);
HWY_EXPORT(find_gains);

void combine_rows(const Matrix<double>& weights, View rows, Matrix<double>& out, std::size_t first_col) {
  HWY_DYNAMIC_DISPATCH(combine_rows)(weights, rows, out, first_col);
}

Tableau::Tableau(std::size_t capacity, Paired<std::span<const double>> diagonals)
    : features_(diagonals.plain.size()),
      // A swap adds before it removes, and so needs a spare row.
      memory_(2 * (scratch_rows + capacity + 1) * stride_for(features_) * sizeof(double)),
      scratch_{memory_.as<double>(), stride_for(features_)},
      rows_{scratch_[scratch_rows].plain, scratch_.stride} {
  const Paired<double*> residuals = scratch_[residual_row];
  std::ranges::copy(diagonals.plain, residuals.plain);
  std::fill(std::ranges::copy(diagonals.squared, residuals.squared).out, residuals.squared + rows_.stride,
            -HUGE_VAL);
}

Paired<std::span<const double>> Tableau::residuals() const {
  return {{scratch_[residual_row].plain, features_}, {scratch_[residual_row].squared, features_}};
}

double Tableau::importance(std::size_t position) const {
  return -rows_[position].squared[members_[position]] / rows_[position].plain[members_[position]];
}

void Tableau::find_gains(std::size_t position, double floor, std::vector<Gain>& found) const {
  const Paired<double*> row = rows_[position];
  const Paired<double> dual{row.plain[members_[position]], -row.squared[members_[position]]};
  HWY_DYNAMIC_DISPATCH(find_gains)(row, dual, scratch_[residual_row], rows_.stride, floor, found);
}

Tableau::Pivoted Tableau::pivot(Index feature, Paired<std::span<const double>> rows, double ridge,
                                std::size_t position) {
  const std::size_t size = members_.size();
  const Paired<double*> entered = rows_[size];
  const Paired<double*> residuals = scratch_[residual_row];
  std::ranges::copy(rows.plain, entered.plain);
  std::ranges::copy(rows.squared, entered.squared);
  entered.plain[feature] += ridge;
  entering_.clear();
  for (const Index member : members_) {
    entering_.push_back({std::exchange(entered.plain[member], 0), std::exchange(entered.squared[member], 0)});
  }
  HWY_DYNAMIC_DISPATCH(project)(rows_, entering_, entered);
  const Paired<double> own{std::max(entered.plain[feature], ridge), entered.squared[feature]};
  Pivoted result{own.squared / own.plain, std::abs(residuals.plain[feature] / own.plain - 1)};
  HWY_DYNAMIC_DISPATCH(enter)(entered, own, residuals, rows_.stride);
  residuals.squared[feature] = -HUGE_VAL;

  // The feature's own column changes its meaning, so it is emptied, and the pivot row fills it again.
  entered.plain[feature] = 1 / own.plain;
  entered.squared[feature] = -result.gain / own.plain;
  for (std::size_t i = 0; i < size; ++i) {
    entering_[i] = {std::exchange(rows_[i].plain[feature], 0), std::exchange(rows_[i].squared[feature], 0)};
  }
  entering_.push_back({0, 0});
  leaving_.assign(size + 1, {0, 0});
  members_.push_back(feature);
  if (position < size) result.gain -= prepare_removal(position);
  HWY_DYNAMIC_DISPATCH(eliminate)(rows_, entering_, entered, leaving_.data(), scratch_[leaving_row]);
  if (position < size) {
    std::copy_n(entered.plain, 2 * rows_.stride, rows_[position].plain);
    members_[position] = feature;
    members_.pop_back();
  }
  return result;
}

double Tableau::prepare_removal(std::size_t position) {
  const Index member = members_[position];
  const Paired<double*> entered = rows_[members_.size() - 1];
  const Paired<double*> left = scratch_[leaving_row];
  const Paired<double*> residuals = scratch_[residual_row];
  for (std::size_t i = 0; i < members_.size(); ++i) {  // the member's column, after the pending addition
    const auto [b, p] = entering_[i];
    leaving_[i] = {rows_[i].plain[member] - b * entered.plain[member],
                   rows_[i].squared[member] - b * entered.squared[member] - p * entered.plain[member]};
  }
  const Paired<double> dual{leaving_[position].plain, -leaving_[position].squared};
  const double loss = dual.squared / dual.plain;
  HWY_DYNAMIC_DISPATCH(leave)(rows_[position], entering_[position], entered, dual, left, residuals,
                              rows_.stride);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    leaving_[i] = {leaving_[i].plain / dual.plain, leaving_[i].squared / dual.plain};
    rows_[i].plain[member] = rows_[i].squared[member] = 0;
  }
  left.plain[member] = 1;
  left.squared[member] = loss;
  residuals.plain[member] = 1 / dual.plain;
  residuals.squared[member] = loss / dual.plain;
  return loss;
}

}  // namespace oncoloom::compute
#endif
