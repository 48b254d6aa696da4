// Moving values between the lanes of several vectors. Guarded as simd-inl.hpp is.
#if defined(ONCOLOOM_SHUFFLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ONCOLOOM_SHUFFLES_INL
#undef ONCOLOOM_SHUFFLES_INL
#else
#define ONCOLOOM_SHUFFLES_INL
#endif

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr std::size_t lanes = hn::MaxLanes(df);

// Every other value of the two vectors, laid end to end.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Vec evens(Vec low, Vec /*high*/) { return low; }
HWY_INLINE Vec odds(Vec /*low*/, Vec high) { return high; }
#else
HWY_INLINE Vec evens(Vec low, Vec high) { return hn::ConcatEven(df, high, low); }
HWY_INLINE Vec odds(Vec low, Vec high) { return hn::ConcatOdd(df, high, low); }
#endif

/// Transposes the row-major matrix of `Cols` columns that the vectors hold. Both sizes are powers of two.
template <std::size_t Cols, std::size_t N>
HWY_INLINE void transpose_tile(Vec (&tile)[N]) {
  if constexpr (Cols > 1) {
    Vec dealt[N];
    for (std::size_t i = 0; i < N / 2; ++i) {
      dealt[i] = evens(tile[2 * i], tile[2 * i + 1]);
      dealt[N / 2 + i] = odds(tile[2 * i], tile[2 * i + 1]);
    }
    for (std::size_t i = 0; i < N; ++i) tile[i] = dealt[i];
    transpose_tile<Cols / 2>(tile);
  }
}

/// totals[k] = the sum of the lanes of parts[k], in a third of the shuffles of doing each apart.
/// `totals` has room for whole vectors. Each sum is spread over `Spread` neighbouring lanes.
template <std::size_t Spread = lanes, std::size_t Count>
HWY_INLINE void add_lanes(const Vec (&parts)[Count], float* totals) {
  if constexpr (Spread == 1) {
    for (std::size_t i = 0; i < Count; ++i) hn::StoreU(parts[i], df, totals + i * lanes);
  } else {
    Vec halved[(Count + 1) / 2];
    HWY_UNROLL(32) for (std::size_t i = 0; i < Count; i += 2) {
      const Vec next = parts[i + 1 < Count ? i + 1 : i];
      halved[i / 2] = hn::Add(evens(parts[i], next), odds(parts[i], next));
    }
    add_lanes<Spread / 2>(halved, totals);
  }
}

/// `N` running sums.
template <std::size_t N>
class Sums {
 public:
  HWY_INLINE Sums() {
    for (Vec& sum : sums_) sum = zeros();
  }
  HWY_INLINE void add(std::size_t k, Vec value) { sums_[k] = hn::Add(sums_[k], value); }
  HWY_INLINE void add(std::size_t k, Vec a, Vec b) { sums_[k] = hn::MulAdd(a, b, sums_[k]); }
  HWY_INLINE void finish() { add_lanes(sums_, totals_); }
  /// After finish().
  HWY_INLINE float operator[](std::size_t k) const { return totals_[k]; }

 private:
  Vec sums_[N];
  float totals_[(N + lanes - 1) / lanes * lanes]{};
};

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
