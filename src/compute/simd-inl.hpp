// What every kernel file shares. Highway compiles such a file once for each instruction set, so this
// header is guarded by its toggle and not by #pragma once.
#if defined(ONCOLOOM_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ONCOLOOM_SIMD_INL
#undef ONCOLOOM_SIMD_INL
#else
#define ONCOLOOM_SIMD_INL
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <cstddef>
#include <cstdint>

#include "oncoloom/compute/buffer.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Vec = hn::Vec<Floats>;
using Unsigned = hn::RebindToUnsigned<Floats>;
constexpr Floats df;
constexpr Unsigned du;

HWY_INLINE Vec splat(float value) { return hn::Set(df, value); }
HWY_INLINE Vec zeros() { return hn::Zero(df); }
HWY_INLINE float* row_of(const View& view, std::size_t row) { return view.address + row * view.stride; }

template <class D>
HWY_INLINE hn::TFromD<D> sum_lanes(D d, hn::Vec<D> v) {
  return hn::GetLane(hn::SumOfLanes(d, v));
}
HWY_INLINE float sum_lanes(Vec v) { return sum_lanes(df, v); }

/// A vector's worth of columns, starting at `first`.
template <class D>
struct Whole {
  std::size_t first;
  HWY_INLINE hn::Vec<D> load(const float* row) const { return hn::LoadU(D(), row + first); }
  HWY_INLINE void store(hn::Vec<D> v, float* row) const { hn::StoreU(v, D(), row + first); }
  HWY_INLINE hn::Vec<D> keep(hn::Vec<D> v) const { return v; }
};

/// The last `count` columns. Lanes past them load as zero, are not stored, and are zeroed by keep().
/// Loading may touch them, which Memory's slack allows.
template <class D>
struct Tail {
  std::size_t first;
  hn::Mask<D> mask;
  HWY_INLINE hn::Vec<D> load(const float* row) const { return keep(hn::LoadU(D(), row + first)); }
  HWY_INLINE void store(hn::Vec<D> v, float* row) const { hn::BlendedStore(v, mask, D(), row + first); }
  HWY_INLINE hn::Vec<D> keep(hn::Vec<D> v) const { return hn::IfThenElseZero(mask, v); }
};

/// Calls body(Whole) across `cols` columns, then body(Tail) for what is left.
template <class D = Floats, class Body>
HWY_INLINE void sweep(std::size_t cols, const Body& body) {
  const std::size_t lanes = hn::Lanes(D());
  std::size_t first = 0;
  for (; first + lanes <= cols; first += lanes) body(Whole<D>{first});
  if (first < cols) body(Tail<D>{first, hn::FirstN(D(), cols - first)});
}

/// exp(x) for x <= 0; a NaN stays one, so that a diverged network is noticed.
HWY_INLINE Vec exp_negative(Vec x) {
  const Vec lowest = splat(-87);
  const Vec bounded = hn::IfThenElse(hn::Lt(x, lowest), lowest, x);
  // 2^n exp(r), with |r| <= ln(2) / 2 and exp(r) by its Taylor series: relative error 2e-7.
  const Vec n = hn::Round(hn::Mul(bounded, splat(1.44269504F)));
  const Vec r = hn::MulAdd(n, splat(2.12194440e-4F), hn::MulAdd(n, splat(-0.693359375F), bounded));
  Vec series = hn::MulAdd(r, splat(1.0F / 720), splat(1.0F / 120));
  series = hn::MulAdd(series, r, splat(1.0F / 24));
  series = hn::MulAdd(series, r, splat(1.0F / 6));
  series = hn::MulAdd(series, r, splat(0.5F));
  series = hn::MulAdd(series, r, splat(1));
  series = hn::MulAdd(series, r, splat(1));
  const hn::RebindToSigned<Floats> di;
  const auto exponent = hn::ShiftLeft<23>(hn::Add(hn::ConvertTo(di, n), hn::Set(di, 127)));
  return hn::Mul(series, hn::BitCast(df, exponent));
}

/// The logistic function and its integral, from one exponential.
struct Logistic {
  Vec x;
  Vec decay;  ///< exp(-|x|)

  HWY_INLINE explicit Logistic(Vec of) : x(of), decay(exp_negative(hn::Neg(hn::Abs(of)))) {}
  HWY_INLINE Vec sigmoid() const {
    return hn::Div(hn::IfThenElse(hn::Lt(x, zeros()), decay, splat(1)), hn::Add(splat(1), decay));
  }
  HWY_INLINE Vec softplus() const {
    return hn::Add(hn::IfThenZeroElse(hn::Lt(x, zeros()), x), hn::Log1p(df, decay));
  }
};

/// Counter-based random bits: a hash of the key and of each lane's position, so the same for any
/// vector width. Two rounds of Wellons's lowbias32.
HWY_INLINE hn::Vec<Unsigned> random_bits(std::uint64_t key, std::size_t position) {
  const auto scramble = [](hn::Vec<Unsigned> x) HWY_ATTR {
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(du, 0x7feb352dU));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(du, 0x846ca68bU));
    return hn::Xor(x, hn::ShiftRight<16>(x));
  };
  const auto counter = hn::Add(hn::Iota(du, 0), hn::Set(du, static_cast<std::uint32_t>(key + position)));
  return scramble(hn::Xor(scramble(counter), hn::Set(du, static_cast<std::uint32_t>(key >> 32))));
}

/// Strictly between 0 and 1.
HWY_INLINE Vec random_uniform(std::uint64_t key, std::size_t position) {
  const auto top = hn::BitCast(hn::RebindToSigned<Floats>(), hn::ShiftRight<9>(random_bits(key, position)));
  return hn::MulAdd(hn::ConvertTo(df, top), splat(0x1p-23F), splat(0x1p-24F));
}

/// Which lanes' bits are set, for the bits from `first`, which is a multiple of the lane count.
HWY_INLINE hn::Mask<Unsigned> bits_as_mask(const Word* words, std::size_t first) {
  alignas(64) static constexpr std::uint32_t lane_bit[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                             256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  const auto bits = static_cast<std::uint32_t>(words[first / word_bits] >> (first % word_bits));
  return hn::TestBit(hn::Set(du, bits), hn::Load(du, lane_bit));
}

HWY_INLINE void add_to(Total* total, double value) {
  if (total != nullptr) *total->memory.as<double>() += value;
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
