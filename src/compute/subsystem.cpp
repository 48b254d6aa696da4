#include "oncoloom/compute/subsystem.hpp"

#include <type_traits>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/subsystem.cpp"
#include <hwy/foreach_target.h>

#include "compute/subsystem-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

/// Calls body(first, count) across the neurons, with a count that is a constant.
template <class Body>
HWY_INLINE void in_groups(std::size_t neurons, const Body& body) {
  std::size_t k = 0;
  for (; k + term_width <= neurons; k += term_width)
    body(k, std::integral_constant<std::size_t, term_width>());
  for (; k < neurons; ++k) body(k, std::integral_constant<std::size_t, 1>());
}

void unit_forward(const UnitArrays& unit, const Cases& cases, Statistics statistics, const View& squashed,
                  const View& state) {
  in_groups(state.rows, [&](std::size_t first, auto count) HWY_ATTR {
    const View own = squashed.row_range(first, count);
    for (std::size_t k = 0; k < count; ++k) {
      const Vec bias = splat(*row_of(unit.weights.bias, first + k));
      float* row = row_of(own, k);
      sweep(own.cols, [&](auto at) HWY_ATTR { at.store(tanh(hn::Add(at.load(row), bias)), row); });
    }
    find_moments<count>(unit, first, cases, statistics, own);
    Normalisation<count>(unit, first).apply(own, state.row_range(first, count));
  });
}

void unit_head(const UnitArrays& unit, const View& state, const View& out) {
  const float* head = unit.weights.heads.address;
  sweep(state.cols, [&](auto at) HWY_ATTR {
    at.store(hn::MulAdd(head_tanh(unit.weights, 0, state, at), splat(head[1]), splat(head[2])), out.address);
  });
}

void unit_backward(const UnitArrays& unit, const Cases& cases, float head_weight, const View& squashed,
                   const View& state, const View& delta, const View& scratch, Total& total) {
  add_to(&total, head_backward(unit, 0, state, cases, head_weight, scratch.address));
  in_groups(delta.rows, [&](std::size_t first, auto count) HWY_ATTR {
    const View own = delta.row_range(first, count);
    head_to_neurons<count>(unit, first, state.row_range(first, count), scratch.address, own);
    neurons_backward<count>(unit, first, cases, squashed.row_range(first, count), own);
  });
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(unit_forward);
HWY_EXPORT(unit_head);
HWY_EXPORT(unit_backward);

void unit_forward(const UnitArrays& unit, const Cases& cases, Statistics statistics, const View& squashed,
                  const View& state) {
  HWY_DYNAMIC_DISPATCH(unit_forward)(unit, cases, statistics, squashed, state);
}

void unit_head(const UnitArrays& unit, const View& state, const View& out) {
  HWY_DYNAMIC_DISPATCH(unit_head)(unit, state, out);
}

void unit_backward(const UnitArrays& unit, const Cases& cases, float head_weight, const View& squashed,
                   const View& state, const View& delta, const View& scratch, Total& total) {
  HWY_DYNAMIC_DISPATCH(unit_backward)(unit, cases, head_weight, squashed, state, delta, scratch, total);
}

}  // namespace oncoloom::compute
#endif
