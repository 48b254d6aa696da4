#include "oncoloom/compute/update.hpp"

#include <algorithm>
#include <cmath>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/update.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

/// Makes one long row of each view if none has gaps between rows, so that narrow ones fill the vectors.
template <class... Views>
HWY_INLINE void flatten(Views&... views) {
  if (((views.stride == views.cols) && ...)) {
    ((views = View{views.address, 1, views.rows * views.cols, 0}), ...);
  }
}

void adam(const AdamStep& step, View gradient, View first_moment, View second_moment, View weights) {
  flatten(gradient, first_moment, second_moment, weights);
  const Vec rate = splat(step.rate);
  const Vec beta1 = splat(step.beta1);
  const Vec beta2 = splat(step.beta2);
  const Vec rest1 = splat(1 - step.beta1);
  const Vec rest2 = splat(1 - step.beta2);
  const Vec epsilon = splat(step.epsilon);
  const Vec l1 = splat(step.l1);
  const Vec l2 = splat(step.l2);
  const bool keep_zeros = step.keep_zeros;
  for (std::size_t i = 0; i < weights.rows; ++i) {
    const float* g_row = row_of(gradient, i);
    float* m_row = row_of(first_moment, i);
    float* v_row = row_of(second_moment, i);
    float* w_row = row_of(weights, i);
    sweep(weights.cols, [&](auto at) HWY_ATTR {
      const Vec w = at.load(w_row);
      const auto is_zero = hn::Eq(w, zeros());
      Vec g =
          hn::Add(hn::MulAdd(l2, w, at.load(g_row)), hn::IfThenZeroElse(is_zero, hn::CopySignToAbs(l1, w)));
      if (keep_zeros) g = hn::IfThenZeroElse(is_zero, g);
      const Vec m = hn::MulAdd(beta1, at.load(m_row), hn::Mul(rest1, g));
      const Vec v = hn::MulAdd(beta2, at.load(v_row), hn::Mul(hn::Mul(rest2, g), g));
      at.store(m, m_row);
      at.store(v, v_row);
      at.store(hn::NegMulAdd(rate, hn::Div(m, hn::Add(hn::Sqrt(v), epsilon)), w), w_row);
    });
  }
}

void descend(View gradient, float rate, float scale, float threshold, View weights) {
  flatten(gradient, weights);
  for (std::size_t i = 0; i < weights.rows; ++i) {
    const float* g_row = row_of(gradient, i);
    float* w_row = row_of(weights, i);
    sweep(weights.cols, [&](auto at) HWY_ATTR {
      const Vec w = hn::Mul(hn::NegMulAdd(splat(rate), at.load(g_row), at.load(w_row)), splat(scale));
      at.store(hn::IfThenZeroElse(hn::Lt(hn::Abs(w), splat(threshold)), w), w_row);
    });
  }
}

void shrink_rows(float amount, View weights) {
  for (std::size_t i = 0; i < weights.rows; ++i) {
    float* row = row_of(weights, i);
    Vec squares = zeros();
    sweep(weights.cols, [&](auto at) HWY_ATTR { squares = hn::MulAdd(at.load(row), at.load(row), squares); });
    const float length = std::sqrt(sum_lanes(squares));
    const Vec factor = splat(length > amount ? 1 - amount / length : 0);
    sweep(weights.cols, [&](auto at) HWY_ATTR { at.store(hn::Mul(at.load(row), factor), row); });
  }
}

void add_absolute_sum(View weights, Total& total) {
  for (std::size_t i = 0; i < weights.rows; ++i) {
    const float* row = row_of(weights, i);
    Vec sum = zeros();
    sweep(weights.cols, [&](auto at) HWY_ATTR { sum = hn::Add(sum, hn::Abs(at.load(row))); });
    add_to(&total, sum_lanes(sum));
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(adam);
HWY_EXPORT(descend);
HWY_EXPORT(shrink_rows);
HWY_EXPORT(add_absolute_sum);

void adam(const AdamStep& step, View gradient, View first_moment, View second_moment, View weights) {
  HWY_DYNAMIC_DISPATCH(adam)(step, gradient, first_moment, second_moment, weights);
}

void descend(View gradient, float rate, float scale, float threshold, View weights) {
  HWY_DYNAMIC_DISPATCH(descend)(gradient, rate, scale, threshold, weights);
}

void shrink_rows(float amount, View weights) { HWY_DYNAMIC_DISPATCH(shrink_rows)(amount, weights); }

void add_absolute_sum(View weights, Total& total) { HWY_DYNAMIC_DISPATCH(add_absolute_sum)(weights, total); }

}  // namespace oncoloom::compute
#endif
