#include "oncoloom/compute/linear.hpp"

#include <algorithm>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/linear.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

void add_sparse_product(const SparseRows& x, IndexView rows, View weights, View out) {
  for (std::size_t i = 0; i < rows.size; ++i) {
    const Index* begin = x.columns.address + x.starts.address[rows.address[i]];
    const Index* end = x.columns.address + x.starts.address[rows.address[i] + 1];
    float* target = row_of(out, i);
    sweep(out.cols, [&](auto at) HWY_ATTR {
      Vec even = at.load(target);  // two sums, so that an addition need not wait for the last
      Vec odd = zeros();
      const Index* one = begin;
      for (; end - one >= 2; one += 2) {
        even = hn::Add(even, at.load(row_of(weights, one[0])));
        odd = hn::Add(odd, at.load(row_of(weights, one[1])));
      }
      if (one != end) even = hn::Add(even, at.load(row_of(weights, *one)));
      at.store(hn::Add(even, odd), target);
    });
  }
}

void add_sparse_gradient(const SparseRows& x, IndexView rows, View delta, View gradient) {
  for (std::size_t i = 0; i < rows.size; ++i) {
    const float* source = row_of(delta, i);
    const Index end = x.starts.address[rows.address[i] + 1];
    for (Index one = x.starts.address[rows.address[i]]; one < end; ++one) {
      float* target = row_of(gradient, x.columns.address[one]);
      sweep(delta.cols,
            [&](auto at) HWY_ATTR { at.store(hn::Add(at.load(target), at.load(source)), target); });
    }
  }
}

void copy(View from, View to) {
  for (std::size_t i = 0; i < to.rows; ++i) {
    const float* source = row_of(from, i);
    float* target = row_of(to, i);
    sweep(to.cols, [&](auto at) HWY_ATTR { at.store(at.load(source), target); });
  }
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
HWY_EXPORT(add_sparse_gradient);
HWY_EXPORT(copy);
HWY_EXPORT(fill);
HWY_EXPORT(sum_rows);

const char* vector_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

void add_sparse_product(const SparseRows& x, IndexView rows, View weights, View out) {
  HWY_DYNAMIC_DISPATCH(add_sparse_product)(x, rows, weights, out);
}

void sparse_gradient(const SparseRows& x, IndexView rows, View delta, View gradient) {
  fill(gradient, 0);
  HWY_DYNAMIC_DISPATCH(add_sparse_gradient)(x, rows, delta, gradient);
}

void fill(View out, float value) { HWY_DYNAMIC_DISPATCH(fill)(out, value); }

void copy(View from, View to) { HWY_DYNAMIC_DISPATCH(copy)(from, to); }

void broadcast(View row, View out) { copy({row.address, out.rows, row.cols, 0}, out); }

void sum_rows(View from, View sums) { HWY_DYNAMIC_DISPATCH(sum_rows)(from, sums); }

void transpose(View from, View to) {
  constexpr std::size_t strip = 16;
  for (std::size_t first = 0; first < from.rows; first += strip) {
    const std::size_t last = std::min(from.rows, first + strip);
    for (std::size_t j = 0; j < from.cols; ++j) {
      for (std::size_t i = first; i < last; ++i) {
        to.address[j * to.stride + i] = from.address[i * from.stride + j];
      }
    }
  }
}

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
