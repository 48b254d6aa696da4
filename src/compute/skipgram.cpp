#include "oncoloom/compute/skipgram.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/skipgram.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr std::size_t targets = SkipgramPair().targets.size();

constexpr std::size_t lanes = hn::MaxLanes(df);
constexpr std::size_t vectors = skipgram_width / lanes;

/// Lane i of the result is the sum of the lanes of sums[i], for `Count` = all lanes.
template <std::size_t Count>
HWY_INLINE Vec fold(const Vec* sums) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (Count > 1) {
    const Vec low = fold<Count / 2>(sums);
    const Vec high = fold<Count / 2>(sums + Count / 2);
    return hn::Add(hn::ConcatEven(df, high, low), hn::ConcatOdd(df, high, low));
  }
#endif
  return *sums;
}

/// The lanes of sums[t] add up to the dot product of the pair's input and target t.
HWY_INLINE void multiply_pair(const SkipgramPair& pair, View inputs, View outputs, Vec* sums) {
  const float* input = row_of(inputs, pair.input);
  for (std::size_t t = 0; t < targets; ++t) {
    const float* output = row_of(outputs, pair.targets[t]);
    Vec sum = hn::Mul(hn::Load(df, input), hn::Load(df, output));
    for (std::size_t j = lanes; j < skipgram_width; j += lanes) {
      sum = hn::MulAdd(hn::Load(df, input + j), hn::Load(df, output + j), sum);
    }
    sums[t] = sum;
  }
}

HWY_INLINE void update_pair(const SkipgramPair& pair, const float* steps, View inputs, View outputs) {
  constexpr std::size_t together = HWY_MIN(vectors, 4);  // as many as stay in registers
  for (std::size_t first = 0; first < skipgram_width; first += together * lanes) {
    float* input = row_of(inputs, pair.input) + first;
    Vec before[together];
    Vec after[together];
    for (std::size_t v = 0; v < together; ++v) after[v] = before[v] = hn::Load(df, input + v * lanes);
    for (std::size_t t = 0; t < targets; ++t) {
      if (HWY_UNLIKELY(t > 0 && pair.targets[t] == pair.targets[0])) continue;
      float* row = row_of(outputs, pair.targets[t]) + first;
      const Vec step = splat(steps[t]);
      for (std::size_t v = 0; v < together; ++v) {
        const Vec output = hn::Load(df, row + v * lanes);
        after[v] = hn::MulAdd(step, output, after[v]);
        hn::Store(hn::MulAdd(step, before[v], output), df, row + v * lanes);
      }
    }
    for (std::size_t v = 0; v < together; ++v) hn::Store(after[v], df, input + v * lanes);
  }
}

void skipgram_steps(std::span<const SkipgramPair> pairs, float rate, View inputs, View outputs) {
  constexpr std::size_t dots = skipgram_batch * targets;
  alignas(64) float labels[dots];
  alignas(64) float steps[dots];
  for (std::size_t i = 0; i < dots; ++i) labels[i] = i % targets == 0 ? 1 : 0;
  Vec sums[dots];
  for (Vec& sum : sums) sum = zeros();
  for (std::size_t first = 0; first < pairs.size(); first += skipgram_batch) {
    const std::size_t count = HWY_MIN(skipgram_batch, pairs.size() - first);
    for (std::size_t p = 0; p < count; ++p)
      multiply_pair(pairs[first + p], inputs, outputs, sums + p * targets);
    for (std::size_t i = 0; i < dots; i += lanes) {
      const Vec error = hn::Sub(hn::Load(df, labels + i), Logistic(fold<lanes>(sums + i)).sigmoid());
      hn::Store(hn::Mul(error, splat(rate)), df, steps + i);
    }
    for (std::size_t p = 0; p < count; ++p)
      update_pair(pairs[first + p], steps + p * targets, inputs, outputs);
  }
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
