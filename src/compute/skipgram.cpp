#include "oncoloom/compute/skipgram.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/skipgram.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr std::size_t targets = SkipgramPair().targets.size();

HWY_INLINE void skipgram_step(const SkipgramPair& pair, float rate, float* input, View outputs) {
  const std::size_t lanes = hn::Lanes(df);
  float* rows[targets];
  alignas(64) float steps[16];
  // The dot products share one vector, a lane each, and so one exponential.
  for (std::size_t first = 0; first < targets; first += lanes) {
    const Vec lane = hn::Iota(df, static_cast<float>(first));
    Vec dots = zeros();
    for (std::size_t t = first; t < HWY_MIN(targets, first + lanes); ++t) {
      rows[t] = row_of(outputs, pair.targets[t]);
      Vec sum = zeros();
      for (std::size_t j = 0; j < skipgram_width; j += lanes) {
        sum = hn::MulAdd(hn::Load(df, input + j), hn::Load(df, rows[t] + j), sum);
      }
      dots = hn::IfThenElse(hn::Eq(lane, splat(static_cast<float>(t))), hn::SumOfLanes(df, sum), dots);
    }
    const Vec labels = hn::IfThenElseZero(hn::Eq(lane, zeros()), splat(1));
    hn::Store(hn::Mul(hn::Sub(labels, Logistic(dots).sigmoid()), splat(rate)), df, steps + first);
  }
  for (std::size_t t = 1; t < targets; ++t) {
    if (HWY_UNLIKELY(pair.targets[t] == pair.targets[0])) steps[t] = 0;
  }
  for (std::size_t j = 0; j < skipgram_width; j += lanes) {
    const Vec before = hn::Load(df, input + j);
    Vec after = before;
    for (std::size_t t = 0; t < targets; ++t) {
      const Vec output = hn::Load(df, rows[t] + j);
      after = hn::MulAdd(splat(steps[t]), output, after);
      hn::Store(hn::MulAdd(splat(steps[t]), before, output), df, rows[t] + j);
    }
    hn::Store(after, df, input + j);
  }
}

void skipgram_steps(std::span<const SkipgramPair> pairs, float rate, View inputs, View outputs) {
  for (const SkipgramPair& pair : pairs) skipgram_step(pair, rate, row_of(inputs, pair.input), outputs);
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(skipgram_steps);

void skipgram_steps(std::span<const SkipgramPair> pairs, float rate, View inputs, View outputs) {
  HWY_DYNAMIC_DISPATCH(skipgram_steps)(pairs, rate, inputs, outputs);
}

}  // namespace oncoloom::compute
#endif
