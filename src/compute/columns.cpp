#include "oncoloom/compute/columns.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/columns.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

using Wide = hn::CappedTag<double, 8>;

HWY_INLINE hn::Vec<Wide> load_widened(const float* values) {
  return hn::PromoteTo(Wide(), hn::LoadU(hn::Rebind<float, Wide>(), values));
}

double dot_column(std::span<const float> column, std::span<const double> values) {
  constexpr std::size_t chains = 4;
  const Wide d;
  hn::Vec<Wide> sums[chains];
  for (auto& sum : sums) sum = hn::Zero(d);
  std::size_t i = 0;
  while (i + chains * hn::Lanes(d) <= column.size()) {
    for (auto& sum : sums) {
      sum = hn::MulAdd(load_widened(&column[i]), hn::LoadU(d, &values[i]), sum);
      i += hn::Lanes(d);
    }
  }
  double total = sum_lanes(d, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
  for (; i < column.size(); ++i) total += column[i] * values[i];
  return total;
}

void add_column(double factor, std::span<const float> column, std::span<double> out) {
  const Wide d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= column.size(); i += hn::Lanes(d)) {
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), load_widened(&column[i]), hn::LoadU(d, &out[i])), d, &out[i]);
  }
  for (; i < column.size(); ++i) out[i] += factor * column[i];
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(dot_column);
HWY_EXPORT(add_column);

double dot_column(std::span<const float> column, std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(dot_column)(column, values);
}

void add_column(double factor, std::span<const float> column, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(add_column)(factor, column, out);
}

}  // namespace oncoloom::compute
#endif
