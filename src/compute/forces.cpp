#include "oncoloom/compute/forces.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/forces.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

HWY_INLINE Vec one_plus_square(Vec dx, Vec dy) { return hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, splat(1))); }

void repel(std::span<const Mass> masses, Repelled& points) {
  for (std::size_t i = 0; i < Repelled::size; i += hn::Lanes(df)) {
    const Vec x = hn::LoadU(df, &points.x[i]);
    const Vec y = hn::LoadU(df, &points.y[i]);
    Vec push_x = zeros();
    Vec push_y = zeros();
    Vec kernel = zeros();
    for (const Mass& mass : masses) {
      const Vec dx = hn::Sub(x, splat(mass.x));
      const Vec dy = hn::Sub(y, splat(mass.y));
      const Vec q = hn::Div(splat(1), one_plus_square(dx, dy));
      const Vec counted = hn::Mul(q, splat(mass.count));
      kernel = hn::Add(kernel, counted);
      push_x = hn::MulAdd(hn::Mul(counted, q), dx, push_x);
      push_y = hn::MulAdd(hn::Mul(counted, q), dy, push_y);
    }
    hn::StoreU(push_x, df, &points.push_x[i]);
    hn::StoreU(push_y, df, &points.push_y[i]);
    hn::StoreU(kernel, df, &points.kernel[i]);
  }
}

std::array<float, 2> attraction(const Matrix<float>& points, std::size_t point, std::span<const Index> others,
                                std::span<const float> weights) {
  // Gather instructions are several times slower than these copies, on some processors.
  constexpr std::size_t chunk = 16 * attracting_together;
  alignas(64) float xs[chunk];
  alignas(64) float ys[chunk];
  Vec pull_x = zeros();
  Vec pull_y = zeros();
  for (std::size_t first = 0; first < others.size(); first += chunk) {
    const std::size_t count = HWY_MIN(chunk, others.size() - first);
    HWY_UNROLL(8)
    for (std::size_t j = 0; j < count; ++j) {
      xs[j] = points(0, others[first + j]);
      ys[j] = points(1, others[first + j]);
    }
    for (std::size_t j = 0; j < count; j += hn::Lanes(df)) {
      const Vec dx = hn::Sub(splat(points(0, point)), hn::Load(df, xs + j));
      const Vec dy = hn::Sub(splat(points(1, point)), hn::Load(df, ys + j));
      const Vec pull = hn::Div(hn::LoadU(df, &weights[first + j]), one_plus_square(dx, dy));
      pull_x = hn::MulAdd(pull, dx, pull_x);
      pull_y = hn::MulAdd(pull, dy, pull_y);
    }
  }
  return {sum_lanes(pull_x), sum_lanes(pull_y)};
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(repel);
HWY_EXPORT(attraction);

void repel(std::span<const Mass> masses, Repelled& points) { HWY_DYNAMIC_DISPATCH(repel)(masses, points); }

std::array<float, 2> attraction(const Matrix<float>& points, std::size_t point, std::span<const Index> others,
                                std::span<const float> weights) {
  return HWY_DYNAMIC_DISPATCH(attraction)(points, point, others, weights);
}

}  // namespace oncoloom::compute
#endif
