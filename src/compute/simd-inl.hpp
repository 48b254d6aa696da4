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
  static constexpr std::size_t count = hn::MaxLanes(D());
  std::size_t first;
  HWY_INLINE hn::Vec<D> load(const float* row) const { return hn::LoadU(D(), row + first); }
  HWY_INLINE void store(hn::Vec<D> v, float* row) const { hn::StoreU(v, D(), row + first); }
  HWY_INLINE hn::Vec<D> keep(hn::Vec<D> v) const { return v; }
};

/// The last `count` columns. Lanes past them load as zero, are not stored, and are zeroed by keep().
/// Loading may touch them, which Memory's slack allows. Storing must not, as another thread may own them.
template <class D>
struct Tail {
  std::size_t first;
  std::size_t count;
  hn::Mask<D> mask;

  HWY_INLINE Tail(std::size_t from, std::size_t cols)
      : first(from), count(cols), mask(hn::FirstN(D(), cols)) {}
  HWY_INLINE hn::Vec<D> load(const float* row) const {
    if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) return hn::MaskedLoad(mask, D(), row + first);
    return keep(hn::LoadU(D(), row + first));
  }
  HWY_INLINE void store(hn::Vec<D> v, float* row) const {
    if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) {
      hn::BlendedStore(v, mask, D(), row + first);
    } else {  // which would read and write back the whole vector
      float all[hn::MaxLanes(D())];
      hn::StoreU(v, D(), all);
      for (std::size_t i = 0; i + 1 < hn::MaxLanes(D()); ++i) {
        if (i < count) row[first + i] = all[i];
      }
    }
  }
  HWY_INLINE hn::Vec<D> keep(hn::Vec<D> v) const { return hn::IfThenElseZero(mask, v); }
};

/// Calls body(Whole) across `cols` columns, then body(Tail) for what is left.
template <class D = Floats, class Body>
HWY_INLINE void sweep(std::size_t cols, const Body& body) {
  const std::size_t lanes = hn::Lanes(D());
  std::size_t first = 0;
  for (; first + lanes <= cols; first += lanes) body(Whole<D>{first});
  if (first < cols) body(Tail<D>(first, cols - first));
}

/// exp(x) for x within 87 of zero, as 2^n exp(r) with |r| <= ln(2) / 2: relative error 2e-7. Loops over it
/// are limited by the length of its chain of operations, so the Taylor series is summed in pairs.
HWY_INLINE Vec exp_in_range(Vec x) {
  const Vec shifter =
      splat(0x1.8p23F + 127);  // a sum with it is a whole number, whose low bits are an exponent
  const Vec shifted = hn::MulAdd(x, splat(1.44269504F), shifter);
  const Vec n = hn::Sub(shifted, shifter);
  const Vec r = hn::MulAdd(n, splat(2.12194440e-4F), hn::MulAdd(n, splat(-0.693359375F), x));
  const Vec square = hn::Mul(r, r);
  const Vec high = hn::MulAdd(square, splat(1.0F / 720), hn::MulAdd(r, splat(1.0F / 120), splat(1.0F / 24)));
  const Vec middle = hn::MulAdd(square, high, hn::MulAdd(r, splat(1.0F / 6), splat(0.5F)));
  const Vec series = hn::MulAdd(square, middle, hn::Add(r, splat(1)));
  return hn::Mul(series, hn::BitCast(df, hn::ShiftLeft<23>(hn::BitCast(du, shifted))));
}

/// exp(x) for x <= 0; a NaN stays one, so that a diverged network is noticed.
HWY_INLINE Vec exp_negative(Vec x) {
  const Vec lowest = splat(-87);
  return exp_in_range(hn::IfThenElse(hn::Lt(x, lowest), lowest, x));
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
    // ln(1 + decay) = 2 atanh(s), with s at most 1/3.
    const Vec s = hn::Div(decay, hn::Add(decay, splat(2)));
    const Vec square = hn::Mul(s, s);
    const Vec fourth = hn::Mul(square, square);
    const auto pair = [&](float low)
                          HWY_ATTR { return hn::MulAdd(square, splat(2 / (low + 2)), splat(2 / low)); };
    const Vec series = hn::MulAdd(
        fourth, hn::MulAdd(fourth, hn::MulAdd(fourth, splat(2.0F / 13), pair(9)), pair(5)), pair(1));
    return hn::MulAdd(s, series, hn::IfThenZeroElse(hn::Lt(x, zeros()), x));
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
  if constexpr (hn::MaxLanes(du) >= 8) {
    return hn::LoadMaskBits(du, reinterpret_cast<const std::uint8_t*>(words) + first / 8);
  }
  const auto bits = static_cast<std::uint8_t>(words[first / word_bits] >> (first % word_bits));
  const std::uint8_t bytes[8] = {bits};
  return hn::LoadMaskBits(du, bytes);
}

HWY_INLINE void add_to(Total* total, double value) {
  if (total != nullptr) *total->memory.as<double>() += value;
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
