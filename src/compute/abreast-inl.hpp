// Eight problems side by side, in double precision. Guarded like simd-inl.hpp.
#if defined(ONCOLOOM_ABREAST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ONCOLOOM_ABREAST_INL
#undef ONCOLOOM_ABREAST_INL
#else
#define ONCOLOOM_ABREAST_INL
#endif

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr hn::CappedTag<double, 8> d8;
/// As many of the eight as a vector holds.
using Eight = hn::Vec<decltype(d8)>;
constexpr std::size_t eight_lanes = hn::MaxLanes(d8);

/// Which lanes of vector `v` have their bit set.
HWY_INLINE auto lanes_as_mask(std::uint64_t bits, std::size_t v) {
  alignas(64) static constexpr std::uint64_t lane_bit[8] = {1, 2, 4, 8, 16, 32, 64, 128};
  const hn::RebindToUnsigned<decltype(d8)> wide;
  return hn::RebindMask(d8, hn::TestBit(hn::Set(wide, bits), hn::Load(wide, lane_bit + v * eight_lanes)));
}

/// Sums ln(1 + exp(x)), with one logarithm for a run of terms.
struct LogLosses {
  static constexpr std::size_t run = 64;
  Eight total;
  Eight product;

  HWY_INLINE LogLosses() : total(hn::Zero(d8)), product(hn::Set(d8, 1)) {}

  /// exp(-|x|), kept far above the denormals.
  static HWY_INLINE Eight decay(Eight x) {
    return hn::Exp(d8, hn::Max(hn::Neg(hn::Abs(x)), hn::Set(d8, -200)));
  }
  /// A NaN stays one, so that a diverged model is noticed.
  HWY_INLINE void add(Eight x, Eight its_decay) {
    total = hn::Add(total, hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d8)), x));
    product = hn::MulAdd(product, its_decay, product);
  }
  HWY_INLINE void end_run() {
    total = hn::Add(total, hn::Log(d8, product));
    product = hn::Set(d8, 1);
  }
};

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
