#include "oncoloom/compute/regression.hpp"

#include <algorithm>
#include <cmath>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/regression.cpp"
#include <hwy/foreach_target.h>

#include "compute/abreast-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

/// `Width` neighbouring columns, held in registers.
template <std::size_t Width>
struct Strip {
  static constexpr std::size_t width = Width;
  static constexpr std::size_t vectors = Width / eight_lanes;
  Eight parts[vectors];

  HWY_INLINE Strip() {
    for (Eight& part : parts) part = hn::Zero(d8);
  }
  HWY_INLINE explicit Strip(const double* from) {
    for (std::size_t v = 0; v < vectors; ++v) parts[v] = hn::LoadU(d8, from + v * eight_lanes);
  }
  HWY_INLINE explicit Strip(double value) {
    for (Eight& part : parts) part = hn::Set(d8, value);
  }
  HWY_INLINE void store(double* to) const {
    for (std::size_t v = 0; v < vectors; ++v) hn::StoreU(parts[v], d8, to + v * eight_lanes);
  }
  HWY_INLINE void scale(const Strip& factor) {
    for (std::size_t v = 0; v < vectors; ++v) parts[v] = hn::Mul(parts[v], factor.parts[v]);
  }
  HWY_INLINE void add(const Strip& a, const Strip& b) {
    for (std::size_t v = 0; v < vectors; ++v) parts[v] = hn::MulAdd(a.parts[v], b.parts[v], parts[v]);
  }
  HWY_INLINE void subtract(const Strip& a, const Strip& b) {
    for (std::size_t v = 0; v < vectors; ++v) parts[v] = hn::NegMulAdd(a.parts[v], b.parts[v], parts[v]);
  }
};
using Narrow = Strip<abreast>;
using Entries = std::span<const SparseMatrix::Entry>;

/// A copy of a small matrix that is read many times. In a Matrix, each vector may straddle two cache lines.
struct Aligned {
  Memory memory;
  double* data;

  explicit Aligned(const Matrix<double>& values)
      : memory(values.size() * sizeof(double)), data(memory.as<double>()) {
    std::ranges::copy(values.flat(), data);
  }
  void store(Matrix<double>& values) const { std::copy_n(data, values.size(), values.data()); }
};

/// Lower triangles are packed by rows: cell (i, j) of all `abreast` of them is at triangle(i) + j. A factor's
/// diagonal cells are inverted.
constexpr std::size_t triangle(std::size_t side) { return side * (side + 1) / 2; }

/// Calls body(a strip of some type, its first column) across `cols` columns.
template <class Body>
HWY_INLINE void for_each_strip(std::size_t cols, const Body& body) {
  using Wide = Strip<std::max(abreast, 4 * eight_lanes)>;
  std::size_t first = 0;
  for (; first + Wide::width <= cols; first += Wide::width) body(Wide(), first);
  for (; first < cols; first += abreast) body(Narrow(), first);
}

template <class S>
HWY_INLINE S gather(Entries entries, const double* rows, std::size_t stride) {
  S sum;
  for (const auto& [column, value] : entries) sum.add(S(value), S(rows + column * stride));
  return sum;
}

template <class S>
HWY_INLINE void scatter(Entries entries, const S& factor, double* rows, std::size_t stride) {
  for (const auto& [column, value] : entries) {
    double* row = rows + column * stride;
    S sum(row);
    sum.add(S(value), factor);
    sum.store(row);
  }
}

void multiply_rows(const SparseMatrix& x, std::span<const Index> rows, const Matrix<double>& b,
                   Matrix<double>& out) {
  const Aligned copy(b);
  for_each_strip(b.cols(), [&]<class S>(const S&, std::size_t first) HWY_ATTR {
    for (const Index i : rows) gather<S>(x.row(i), copy.data + first, b.cols()).store(&out(i, first));
  });
}

void add_moments(const SparseMatrix& x, std::span<const Index> rows, const Matrix<double>& y,
                 Matrix<double>& sums) {
  const Aligned copy(sums);
  for_each_strip(y.cols(), [&]<class S>(const S&, std::size_t first) HWY_ATTR {
    for (const Index i : rows) scatter(x.row(i), S(&y(i, first)), copy.data + first, sums.cols());
  });
  copy.store(sums);
}

void logistic_rows(const SparseMatrix& x, const BinaryOutcomes& y, const Matrix<double>& b,
                   Matrix<double>& gradient, Matrix<double>& weights, std::span<double> losses) {
  const Aligned coefficients(b);
  const Aligned slopes(gradient);
  LogLosses sums[Narrow::vectors];
  // Three short loops overlap their rows' work better than one long one.
  for (std::size_t first = 0; first < x.rows(); first += LogLosses::run) {
    const std::size_t last = std::min(x.rows(), first + LogLosses::run);
    Narrow values[LogLosses::run];
    for (std::size_t i = first; i < last; ++i)
      values[i - first] = gather<Narrow>(x.row(i), coefficients.data, abreast);
    for (std::size_t i = first; i < last; ++i) {
      for (std::size_t v = 0; v < Narrow::vectors; ++v) {
        Eight& value = values[i - first].parts[v];
        const auto used = lanes_as_mask(y.used[i], v);
        const Eight flip = hn::IfThenElseZero(lanes_as_mask(y.ones[i], v), hn::SignBit(d8));
        const Eight against = hn::IfThenElseZero(used, hn::Xor(value, flip));
        const Eight decay = hn::IfThenElseZero(used, LogLosses::decay(against));
        sums[v].add(against, decay);
        const Eight larger = hn::Div(hn::Set(d8, 1), hn::Add(hn::Set(d8, 1), decay));
        const Eight smaller = hn::Mul(decay, larger);
        hn::StoreU(hn::Mul(smaller, larger), d8, &weights(i, v * eight_lanes));
        value = hn::Xor(hn::IfThenElse(hn::Gt(against, hn::Zero(d8)), larger, smaller), flip);
      }
    }
    for (LogLosses& sum : sums) sum.end_run();
    for (std::size_t i = first; i < last; ++i) scatter(x.row(i), values[i - first], slopes.data, abreast);
  }
  slopes.store(gradient);
  for (std::size_t v = 0; v < Narrow::vectors; ++v) hn::StoreU(sums[v].total, d8, &losses[v * eight_lanes]);
}

void add_grams(const SparseMatrix& x, const Matrix<double>& weights, std::size_t side, double* packed) {
  // A band of the triangles at a time, which stays in the cache while the design streams past.
  constexpr std::size_t band_cells = 4096;
  Indices done(x.rows());
  for (std::size_t first = 0, last = 0; first < side; first = last) {
    for (++last; last < side && triangle(last + 1) - triangle(first) <= band_cells;) ++last;
    for (std::size_t i = 0; i < x.rows(); ++i) {
      const Entries row = x.row(i);
      std::size_t next = done[i];
      for (; next < row.size() && row[next].column < last; ++next) {
        Narrow factor(&weights(i, 0));
        factor.scale(Narrow(row[next].value));
        scatter(row.first(next + 1), factor, packed + triangle(row[next].column) * abreast, abreast);
      }
      done[i] = static_cast<Index>(next);
    }
  }
}

/// Finishes column `j` of `Rows` rows of the factors, from row `i`. All lie below the diagonal.
template <std::size_t Rows>
HWY_INLINE void eliminate(double* packed, std::size_t i, std::size_t j) {
  const double* pivots = packed + triangle(j) * abreast;
  double* rows[Rows];
  Narrow sums[Rows];
  for (std::size_t r = 0; r < Rows; ++r) {
    rows[r] = packed + triangle(i + r) * abreast;
    sums[r] = Narrow(rows[r] + j * abreast);
  }
  for (std::size_t k = 0; k < j * abreast; k += abreast) {
    const Narrow pivot(pivots + k);
    for (std::size_t r = 0; r < Rows; ++r) sums[r].subtract(Narrow(rows[r] + k), pivot);
  }
  for (std::size_t r = 0; r < Rows; ++r) {
    sums[r].scale(Narrow(pivots + j * abreast));
    sums[r].store(rows[r] + j * abreast);
  }
}

HWY_INLINE void finish_diagonal(double* row, std::size_t i) {
  const Narrow start(row + i * abreast);
  Narrow rest = start;
  for (std::size_t k = 0; k < i * abreast; k += abreast) rest.subtract(Narrow(row + k), Narrow(row + k));
  for (std::size_t v = 0; v < Narrow::vectors; ++v) {
    // Rounding can take all that a tiny penalty leaves of a collinear column.
    const Eight least = hn::Mul(start.parts[v], hn::Set(d8, 1e-14));
    rest.parts[v] = hn::Div(hn::Set(d8, 1), hn::Sqrt(hn::Max(rest.parts[v], least)));
  }
  rest.store(row + i * abreast);
}

Memory factorise(const SparseMatrix& x, const Matrix<double>& weights, std::span<const double> penalties) {
  constexpr std::size_t block = 4;
  const std::size_t side = penalties.size();
  Memory factors(triangle(side) * sizeof(Narrow));
  auto* packed = factors.as<double>();
  for (std::size_t j = 0; j < side; ++j) Narrow(penalties[j]).store(packed + (triangle(j) + j) * abreast);
  add_grams(x, weights, side, packed);
  for (std::size_t first = 0; first < side; first += block) {
    const std::size_t shared = first + block <= side ? first : 0;
    for (std::size_t j = 0; j < shared; ++j) eliminate<block>(packed, first, j);
    for (std::size_t i = first; i < std::min(side, first + block); ++i) {
      for (std::size_t j = shared; j < i; ++j) eliminate<1>(packed, i, j);
      finish_diagonal(packed + triangle(i) * abreast, i);
    }
  }
  return factors;
}

/// Finishes `Rows` rows of a triangular system from row `first`, which share their reads of the earlier ones.
/// row(i) is where a side's row i is, and cell(i, k) the factor.
template <class S, std::size_t Rows, class Row, class Cell>
HWY_INLINE void substitute_rows(std::size_t first, const Row& row, const Cell& cell) {
  S sums[Rows];
  for (std::size_t r = 0; r < Rows; ++r) sums[r] = S(row(first + r));
  for (std::size_t k = 0; k < first; ++k) {
    const S solved(row(k));
    for (std::size_t r = 0; r < Rows; ++r) sums[r].subtract(cell(first + r, k), solved);
  }
  for (std::size_t r = 0; r < Rows; ++r) {
    for (std::size_t k = 0; k < r; ++k) sums[r].subtract(cell(first + r, first + k), sums[k]);
    sums[r].scale(cell(first + r, first + r));
    sums[r].store(row(first + r));
  }
}

template <class S, class Row, class Cell>
HWY_INLINE void substitute(std::size_t side, const Row& row, const Cell& cell) {
  constexpr std::size_t block = eight_lanes == abreast ? 4 : 2;  // as the registers allow
  std::size_t first = 0;
  for (; first + block <= side; first += block) substitute_rows<S, block>(first, row, cell);
  for (; first < side; ++first) substitute_rows<S, 1>(first, row, cell);
}

/// Forwards, and then the same from the last row. load(position in the triangle) gives the factor.
template <class S, class Load>
HWY_INLINE void solve(std::size_t side, double* sides, std::size_t stride, const Load& load) {
  const std::size_t last = side - 1;
  substitute<S>(
      side, [=](std::size_t i) { return sides + i * stride; },
      [&](std::size_t i, std::size_t k) HWY_ATTR { return load(triangle(i) + k); });
  substitute<S>(
      side, [=](std::size_t i) { return sides + (last - i) * stride; },
      [&](std::size_t i, std::size_t k) HWY_ATTR { return load(triangle(last - k) + last - i); });
}

void solve_each(const Memory& factors, Matrix<double>& sides) {
  const double* cells = factors.as<double>();
  const Aligned copy(sides);
  solve<Narrow>(sides.rows(), copy.data, abreast,
                [cells](std::size_t at) HWY_ATTR { return Narrow(cells + at * abreast); });
  copy.store(sides);
}

void solve_all(const Memory& factors, std::size_t lane, Matrix<double>& sides) {
  const double* cells = factors.as<double>() + lane;
  const Aligned copy(sides);
  for_each_strip(sides.cols(), [&]<class S>(const S&, std::size_t first) HWY_ATTR {
    solve<S>(sides.rows(), copy.data + first, sides.cols(),
             [cells](std::size_t at) HWY_ATTR { return S(cells[at * abreast]); });
  });
  copy.store(sides);
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(multiply_rows);
HWY_EXPORT(add_moments);
HWY_EXPORT(logistic_rows);
HWY_EXPORT(factorise);
HWY_EXPORT(solve_each);
HWY_EXPORT(solve_all);

void multiply_rows(const SparseMatrix& x, std::span<const Index> rows, const Matrix<double>& b,
                   Matrix<double>& out) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(x, rows, b, out);
}

void add_moments(const SparseMatrix& x, std::span<const Index> rows, const Matrix<double>& y,
                 Matrix<double>& sums) {
  HWY_DYNAMIC_DISPATCH(add_moments)(x, rows, y, sums);
}

std::array<double, abreast> logistic_losses(const SparseMatrix& x, const BinaryOutcomes& y,
                                            const Matrix<double>& b, Matrix<double>& gradient,
                                            Matrix<double>& weights) {
  std::array<double, abreast> losses{};
  HWY_DYNAMIC_DISPATCH(logistic_rows)(x, y, b, gradient, weights, losses);
  return losses;
}

Memory factorise(const SparseMatrix& x, const Matrix<double>& weights, std::span<const double> penalties) {
  return HWY_DYNAMIC_DISPATCH(factorise)(x, weights, penalties);
}

void solve_each(const Memory& factors, Matrix<double>& sides) {
  HWY_DYNAMIC_DISPATCH(solve_each)(factors, sides);
}

void solve_all(const Memory& factors, std::size_t lane, Matrix<double>& sides) {
  HWY_DYNAMIC_DISPATCH(solve_all)(factors, lane, sides);
}

}  // namespace oncoloom::compute
#endif
