#include "oncoloom/compute/loss.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/loss.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

template <bool WithSum>
void bernoulli_rows(View logits, const BitTargets& targets, float scale, Total* total) {
  const std::size_t first_col = targets.first_col;
  for (std::size_t i = 0; i < logits.rows; ++i) {
    const Word* bits = targets.bits->words.as<Word>() + targets.rows.address[i] * targets.bits->words_per_row;
    float* logit = row_of(logits, i);
    Vec sum = zeros();
    sweep(logits.cols, [&](auto at) HWY_ATTR {
      // From the log odds of the right answer, both keep their precision when they are small.
      const auto is_one = hn::RebindMask(df, bits_as_mask(bits, first_col + at.first));
      const Vec z = at.load(logit);
      const Vec right = hn::IfThenElse(is_one, z, hn::Neg(z));
      if constexpr (WithSum) sum = hn::Add(sum, at.keep(Logistic(hn::Neg(right)).softplus()));
      const Vec odds = exp_in_range(hn::Min(splat(87), hn::Max(splat(-87), right)));
      at.store(hn::Div(hn::IfThenElse(is_one, splat(-scale), splat(scale)), hn::Add(odds, splat(1))), logit);
    });
    if constexpr (WithSum) add_to(total, scale * sum_lanes(sum));
  }
}

void bernoulli_loss(View logits, const BitTargets& targets, float scale, Total* total) {
  (total == nullptr ? bernoulli_rows<false> : bernoulli_rows<true>)(logits, targets, scale, total);
}

void squared_loss(View predicted, View targets, float scale, Total* total) {
  for (std::size_t i = 0; i < predicted.rows; ++i) {
    float* value = row_of(predicted, i);
    const float* target = row_of(targets, i);
    Vec sum = zeros();
    sweep(predicted.cols, [&](auto at) HWY_ATTR {
      const Vec error = hn::Sub(at.load(value), at.load(target));
      sum = hn::MulAdd(error, error, sum);
      at.store(hn::Mul(error, splat(2 * scale)), value);
    });
    add_to(total, scale * sum_lanes(sum));
  }
}

void gaussian_loss(View parameters, View targets, Total* total) {
  for (std::size_t i = 0; i < targets.rows; ++i) {
    float* mean = row_of(parameters, i);
    float* raw = mean + targets.cols;
    const float* target = row_of(targets, i);
    Vec sum = zeros();
    sweep(targets.cols, [&](auto at) HWY_ATTR {
      const Logistic logistic(at.load(raw));
      const Vec sd = hn::Add(logistic.softplus(), splat(sd_floor));
      const Vec score = hn::Div(hn::Sub(at.load(mean), at.load(target)), sd);
      sum = hn::Add(sum, at.keep(hn::MulAdd(hn::Mul(score, splat(0.5F)), score, hn::Log(df, sd))));
      at.store(hn::Div(score, sd), mean);
      at.store(hn::Mul(hn::Div(hn::NegMulAdd(score, score, splat(1)), sd), logistic.sigmoid()), raw);
    });
    add_to(total, sum_lanes(sum));
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(bernoulli_loss);
HWY_EXPORT(squared_loss);
HWY_EXPORT(gaussian_loss);

void bernoulli_loss(View logits, const BitTargets& targets, float scale, Total* total) {
  HWY_DYNAMIC_DISPATCH(bernoulli_loss)(logits, targets, scale, total);
}

void squared_loss(View predicted, View targets, float scale, Total* total) {
  HWY_DYNAMIC_DISPATCH(squared_loss)(predicted, targets, scale, total);
}

void gaussian_loss(View parameters, View targets, Total* total) {
  HWY_DYNAMIC_DISPATCH(gaussian_loss)(parameters, targets, total);
}

}  // namespace oncoloom::compute
#endif
