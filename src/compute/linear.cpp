#include "oncoloom/compute/linear.hpp"

#include <algorithm>
#include <span>
#include <type_traits>

#include "compute/targets.hpp"
#include "oncoloom/compute/split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/linear.cpp"
#include <hwy/foreach_target.h>

#include "compute/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

/// The most whole vectors of a row that are held in registers while its ones are walked.
constexpr std::size_t held_vectors = 7;

/// Calls body(v, at) for the `Vectors` whole vectors of a run of columns, and for the `rest` after them.
template <std::size_t Vectors, class Body>
HWY_INLINE void sweep_held(const Tail<Floats>& rest, const Body& body) {
  HWY_UNROLL(8) for (std::size_t v = 0; v != Vectors; ++v) body(v, Whole<Floats>{v * lanes});
  if (rest.count > 0) body(Vectors, rest);
}

/// Calls body(vectors, first, count) for runs of columns, where the constant `vectors` counts the whole ones.
template <std::size_t Vectors = held_vectors, class Body>
HWY_INLINE void in_held_runs(std::size_t cols, const Body& body, std::size_t first = 0) {
  while (first < cols && cols - first >= Vectors * lanes) {
    const std::size_t count = cols - first < (Vectors + 1) * lanes ? cols - first : Vectors * lanes;
    body(std::integral_constant<std::size_t, Vectors>(), first, count);
    first += count;
  }
  if constexpr (Vectors > 0) in_held_runs<Vectors - 1>(cols, body, first);
}

/// A row's ones in the `count` columns from `first`.
HWY_INLINE std::span<const Index> ones_of(const SparseRows& x, Index row, std::size_t first,
                                          std::size_t count) {
  const Index* begin = x.columns.address + x.starts.address[row];
  const Index* end = x.columns.address + x.starts.address[row + 1];
  if (first > 0) begin = std::lower_bound(begin, end, first);
  if (begin != end && end[-1] >= first + count) end = std::lower_bound(begin, end, first + count);
  return {begin, end};
}

/// Those columns of the rows as floats, if they have so many ones that a plain product is quicker. Otherwise
/// empty.
View spelt_out(const SparseRows& x, IndexView rows, std::size_t first, std::size_t count) {
  if (3 * x.columns.size < count * x.starts.size || rows.size < 8) return {};
  std::size_t ones = 0;
  for (std::size_t i = 0; i < rows.size; ++i) ones += ones_of(x, rows.address[i], first, count).size();
  if (3 * ones < count * rows.size) return {};
  thread_local const Scratch scratch;
  const View cells = scratch.take(rows.size, count);
  compute::fill(cells, 0);
  for (std::size_t i = 0; i < rows.size; ++i) {
    for (const Index one : ones_of(x, rows.address[i], first, count)) row_of(cells, i)[one - first] = 1;
  }
  return cells;
}

void add_sparse_product(const SparseRows& x, IndexView rows, View weights, View out) {
  if (const View cells = spelt_out(x, rows, 0, weights.rows); !cells.empty()) {
    compute::multiply(cells, weights, out, Write::add);
    return;
  }
  in_held_runs(out.cols, [&](auto vectors, std::size_t first, std::size_t count) HWY_ATTR {
    constexpr std::size_t whole = decltype(vectors)::value;
    const Tail<Floats> rest(whole * lanes, count % lanes);
    const View from = weights.col_range(first, count);
    for (std::size_t i = 0; i < rows.size; ++i) {
      float* target = row_of(out, i) + first;
      Vec sums[whole + 1];
      sums[whole] = zeros();
      sweep_held<whole>(rest, [&](std::size_t v, auto at) HWY_ATTR { sums[v] = at.load(target); });
      for (const Index one : ones_of(x, rows.address[i], 0, weights.rows)) {
        sweep_held<whole>(rest, [&](std::size_t v, auto at)
                                    HWY_ATTR { sums[v] = hn::Add(sums[v], at.load(row_of(from, one))); });
      }
      sweep_held<whole>(rest, [&](std::size_t v, auto at) HWY_ATTR { at.store(sums[v], target); });
    }
  });
}

void sparse_gradient(const SparseRows& x, IndexView rows, View delta, View gradient, std::size_t first_row) {
  if (const View cells = spelt_out(x, rows, first_row, gradient.rows); !cells.empty()) {
    compute::multiply(transposed(cells), delta, gradient);
    return;
  }
  compute::fill(gradient, 0);
  in_held_runs(delta.cols, [&](auto vectors, std::size_t first, std::size_t count) HWY_ATTR {
    constexpr std::size_t whole = decltype(vectors)::value;
    const Tail<Floats> rest(whole * lanes, count % lanes);
    const View to = gradient.col_range(first, count);
    for (std::size_t i = 0; i < rows.size; ++i) {
      Vec own[whole + 1];
      own[whole] = zeros();
      sweep_held<whole>(rest,
                        [&](std::size_t v, auto at) HWY_ATTR { own[v] = at.load(row_of(delta, i) + first); });
      for (const Index one : ones_of(x, rows.address[i], first_row, to.rows)) {
        float* target = row_of(to, one - first_row);
        sweep_held<whole>(rest, [&](std::size_t v, auto at)
                                    HWY_ATTR { at.store(hn::Add(at.load(target), own[v]), target); });
      }
    }
  });
}

void add(View from, View to) {
  for (std::size_t i = 0; i < to.rows; ++i) {
    const float* source = row_of(from, i);
    float* target = row_of(to, i);
    sweep(to.cols, [&](auto at) HWY_ATTR { at.store(hn::Add(at.load(target), at.load(source)), target); });
  }
}

void copy(View from, View to) {
  for (std::size_t i = 0; i < to.rows; ++i) {
    const float* source = row_of(from, i);
    float* target = row_of(to, i);
    sweep(to.cols, [&](auto at) HWY_ATTR { at.store(at.load(source), target); });
  }
}

void transpose(View from, View to) {
  sweep(from.rows, [&](auto down) HWY_ATTR {
    const float* sources[lanes];
    for (std::size_t i = 0; i < lanes; ++i)
      sources[i] = row_of(from, std::min(down.first + i, from.rows - 1));
    sweep(from.cols, [&](auto across) HWY_ATTR {
      Vec tile[lanes];
      HWY_UNROLL(16) for (std::size_t i = 0; i < lanes; ++i) tile[i] = across.load(sources[i]);
      transpose_tile<lanes>(tile);
      HWY_UNROLL(16) for (std::size_t j = 0; j < lanes; ++j) {
        if (j < across.count) down.store(tile[j], row_of(to, across.first + j));
      }
    });
  });
}

void fill(View out, float value) {
  for (std::size_t i = 0; i < out.rows; ++i) {
    float* target = row_of(out, i);
    sweep(out.cols, [&](auto at) HWY_ATTR { at.store(splat(value), target); });
  }
}

void sum_rows(View from, View sums) {
  sweep(from.cols, [&](auto at) HWY_ATTR {
    Vec even = zeros();
    Vec odd = zeros();
    std::size_t i = 0;
    for (; i + 2 <= from.rows; i += 2) {
      even = hn::Add(even, at.load(row_of(from, i)));
      odd = hn::Add(odd, at.load(row_of(from, i + 1)));
    }
    if (i < from.rows) even = hn::Add(even, at.load(row_of(from, i)));
    at.store(hn::Add(even, odd), sums.address);
  });
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(target_name);
HWY_EXPORT(add_sparse_product);
HWY_EXPORT(sparse_gradient);
HWY_EXPORT(add);
HWY_EXPORT(copy);
HWY_EXPORT(transpose);
HWY_EXPORT(fill);
HWY_EXPORT(sum_rows);

const char* vector_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

void add_sparse_product(const SparseRows& x, IndexView rows, View weights, View out) {
  HWY_DYNAMIC_DISPATCH(add_sparse_product)(x, rows, weights, out);
}

void sparse_gradient(const SparseRows& x, IndexView rows, View delta, View gradient, std::size_t first) {
  HWY_DYNAMIC_DISPATCH(sparse_gradient)(x, rows, delta, gradient, first);
}

void fill(View out, float value) { HWY_DYNAMIC_DISPATCH(fill)(out, value); }

void copy(View from, View to) { HWY_DYNAMIC_DISPATCH(copy)(from, to); }

void add(View from, View to) { HWY_DYNAMIC_DISPATCH(add)(from, to); }

void broadcast(View row, View out) { copy({row.address, out.rows, row.cols, 0}, out); }

void sum_rows(View from, View sums) { HWY_DYNAMIC_DISPATCH(sum_rows)(from, sums); }

void transpose(View from, View to) { HWY_DYNAMIC_DISPATCH(transpose)(from, to); }

void gather_rows(View from, IndexView rows, View out) {
  for (std::size_t i = 0; i < rows.size; ++i) {
    std::copy_n(from.address + rows.address[i] * from.stride, out.cols, out.address + i * out.stride);
  }
}

void gather_cols(View from, IndexView cols, View out) {
  for (std::size_t i = 0; i < out.rows; ++i) {
    for (std::size_t j = 0; j < cols.size; ++j) {
      out.address[i * out.stride + j] = from.address[i * from.stride + cols.address[j]];
    }
  }
}

void scatter_add_cols(View from, IndexView cols, View to) {
  for (std::size_t i = 0; i < from.rows; ++i) {
    for (std::size_t j = 0; j < cols.size; ++j) {
      to.address[i * to.stride + cols.address[j]] += from.address[i * from.stride + j];
    }
  }
}

}  // namespace oncoloom::compute
#endif
