// What the kernels on ordinary memory share. Guarded like simd-inl.hpp.
#if defined(ONCOLOOM_EXACT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ONCOLOOM_EXACT_INL
#undef ONCOLOOM_EXACT_INL
#else
#define ONCOLOOM_EXACT_INL
#endif

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

/// Calls body(tag, i) with whole vectors and then with single lanes, as ordinary memory has no slack.
template <class D, class Body>
HWY_INLINE void sweep_exactly(D d, std::size_t count, const Body& body) {
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) body(d, i);
  for (; i < count; ++i) body(hn::CappedTag<hn::TFromD<D>, 1>(), i);
}

HWY_INLINE Index shared_ones(const Word* a, const Word* b, std::size_t count) {
  const hn::CappedTag<Word, 8> d;
  auto sum = hn::Zero(d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    sum = hn::Add(sum, hn::PopulationCount(hn::And(hn::LoadU(d, a + i), hn::LoadU(d, b + i))));
  }
  Word ones = sum_lanes(d, sum);
  for (; i < count; ++i) ones += hwy::PopCount(a[i] & b[i]);
  return static_cast<Index>(ones);
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
