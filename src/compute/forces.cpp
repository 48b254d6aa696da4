#include "oncoloom/compute/forces.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/forces.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

Force repulsion(const Matrix<float>& points, std::size_t point) {
  const float* xs = points.row(0).data();
  const float* ys = points.row(1).data();
  Vec sum_x = zeros();
  Vec sum_y = zeros();
  Vec sum = zeros();
  std::size_t j = 0;
  for (; j + hn::Lanes(df) <= points.cols(); j += hn::Lanes(df)) {
    const Vec dx = hn::Sub(splat(xs[point]), hn::LoadU(df, xs + j));
    const Vec dy = hn::Sub(splat(ys[point]), hn::LoadU(df, ys + j));
    const Vec q = hn::Div(splat(1), hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, splat(1))));
    sum = hn::Add(sum, q);
    sum_x = hn::MulAdd(hn::Mul(q, q), dx, sum_x);
    sum_y = hn::MulAdd(hn::Mul(q, q), dy, sum_y);
  }
  Force force{sum_lanes(sum_x), sum_lanes(sum_y), sum_lanes(sum) - 1};  // less the point itself
  for (; j < points.cols(); ++j) {
    const float dx = xs[point] - xs[j];
    const float dy = ys[point] - ys[j];
    const float q = 1 / (1 + dx * dx + dy * dy);
    force = {force.x + q * q * dx, force.y + q * q * dy, force.kernel + q};
  }
  return force;
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(repulsion);

Force repulsion(const Matrix<float>& points, std::size_t point) {
  return HWY_DYNAMIC_DISPATCH(repulsion)(points, point);
}

Force attraction(const Matrix<float>& points, std::size_t point, std::span<const Index> others,
                 std::span<const float> weights) {
  Force force;
  for (std::size_t j = 0; j < others.size(); ++j) {
    const float dx = points(0, point) - points(0, others[j]);
    const float dy = points(1, point) - points(1, others[j]);
    const float pull = weights[j] / (1 + dx * dx + dy * dy);
    force.x += pull * dx;
    force.y += pull * dy;
  }
  return force;
}

}  // namespace oncoloom::compute
#endif
