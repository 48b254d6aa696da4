#include "oncoloom/compute/sampling.hpp"

#include <limits>
#include <numbers>

#include "compute/targets.hpp"
#include "oncoloom/compute/loss.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/sampling.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

/// Box and Muller's transform; the angle's stream is the key's complement.
HWY_INLINE Vec random_normal(std::uint64_t key, std::size_t position) {
  const Vec radius = hn::Sqrt(hn::Mul(splat(-2), hn::Log(df, random_uniform(key, position))));
  const Vec angle = hn::Mul(splat(2 * std::numbers::pi_v<float>), random_uniform(~key, position));
  return hn::Mul(radius, hn::Cos(df, angle));
}

HWY_INLINE Vec sd_of(const Logistic& raw) { return hn::Add(raw.softplus(), splat(sd_floor)); }

/// With no `noise` buffer, takes the mode.
void sample_gaussian(View parameters, std::uint64_t key, View noise, View z, Total* total) {
  for (std::size_t i = 0; i < z.rows; ++i) {
    const float* means = row_of(parameters, i);
    Vec sum = zeros();
    sweep(z.cols, [&](auto at) HWY_ATTR {
      Vec value = at.load(means);
      const Vec sd = sd_of(Logistic(at.load(means + z.cols)));
      Vec squares = hn::Mul(value, value);
      if (!noise.empty()) {
        const Vec draw = random_normal(key, i * z.cols + at.first);
        at.store(draw, row_of(noise, i));
        value = hn::MulAdd(sd, draw, value);
        squares = hn::Add(squares, hn::MulSub(sd, sd, splat(1)));
      }
      at.store(value, row_of(z, i));
      if (total != nullptr) sum = hn::Add(sum, at.keep(hn::MulSub(squares, splat(0.5F), hn::Log(df, sd))));
    });
    add_to(total, sum_lanes(sum));
  }
}

void sample_gaussian_backward(View parameters, View noise, View z_gradient) {
  for (std::size_t i = 0; i < noise.rows; ++i) {
    float* means = row_of(parameters, i);
    float* raws = means + noise.cols;
    sweep(noise.cols, [&](auto at) HWY_ATTR {
      const Vec through_z = at.load(row_of(z_gradient, i));
      const Logistic raw(at.load(raws));
      const Vec sd = sd_of(raw);
      const Vec of_sd = hn::MulAdd(through_z, at.load(row_of(noise, i)), hn::Sub(sd, hn::Div(splat(1), sd)));
      at.store(hn::Add(through_z, at.load(means)), means);
      at.store(hn::Mul(of_sd, raw.sigmoid()), raws);
    });
  }
}

/// -ln x for a positive, normal x: 2^n m with m in [2/3, 4/3), and ln m by a polynomial fitted for relative
/// error, which is 2e-6. Highway's logarithm divides, and is more exact than noise needs.
HWY_INLINE Vec negative_log(Vec x) {
  const hn::RebindToSigned<Floats> di;
  const auto bits = hn::BitCast(di, x);
  const auto n = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(di, 0x3f2aaaab)));
  const Vec f = hn::Sub(hn::BitCast(df, hn::Sub(bits, hn::ShiftLeft<23>(n))), splat(1));
  Vec series = hn::MulAdd(f, splat(-0.16674904F), splat(0.19396479F));
  series = hn::MulAdd(series, f, splat(-0.19867456F));
  series = hn::MulAdd(series, f, splat(0.24843207F));
  series = hn::MulAdd(series, f, splat(-0.33334992F));
  series = hn::MulAdd(series, f, splat(0.500022F));
  series = hn::MulAdd(series, f, splat(-1));
  return hn::MulAdd(series, f, hn::Mul(hn::ConvertTo(df, n), splat(-std::numbers::ln2_v<float>)));
}

/// weight = softmax(value(at) * sharpness), over one row.
template <class Value>
HWY_INLINE void softmax_row(std::size_t cols, Vec sharpness, float* weight, const Value& value) {
  const Vec lowest = splat(std::numeric_limits<float>::lowest());
  Vec highest = lowest;
  sweep(cols, [&](auto at) HWY_ATTR {
    const Vec own = value(at);
    highest = hn::Max(highest, hn::IfThenElse(hn::Eq(at.keep(splat(1)), zeros()), lowest, own));
    at.store(own, weight);
  });
  highest = hn::MaxOfLanes(df, highest);
  Vec sum = zeros();
  sweep(cols, [&](auto at) HWY_ATTR {
    const Vec term = exp_negative(at.keep(hn::Mul(hn::Sub(at.load(weight), highest), sharpness)));
    sum = hn::Add(sum, at.keep(term));
    at.store(term, weight);
  });
  const Vec scale = splat(1 / sum_lanes(sum));
  sweep(cols, [&](auto at) HWY_ATTR { at.store(hn::Mul(at.load(weight), scale), weight); });
}

void sample_concrete(View logits, float temperature, std::uint64_t key, std::size_t first_row, View weights) {
  for (std::size_t i = 0; i < logits.rows; ++i) {
    const float* logit = row_of(logits, i);
    float* weight = row_of(weights, i);
    // Short loops overlap their iterations better than one long chain of a hash and two logarithms.
    sweep(logits.cols, [&](auto at) HWY_ATTR {
      at.store(random_uniform(key, (first_row + i) * logits.cols + at.first), weight);
    });
    sweep(logits.cols, [&](auto at) HWY_ATTR {
      __builtin_prefetch(logit + at.first, 0, 2);
      at.store(negative_log(at.load(weight)), weight);
    });
    softmax_row(logits.cols, splat(1 / temperature), weight, [&](auto at) HWY_ATTR {
      __builtin_prefetch(weight + weights.stride + at.first, 0, 2);
      return hn::Add(at.load(logit), negative_log(at.load(weight)));
    });
  }
}

void softmax(View logits, View weights) {
  const FlushDenormals flush;
  for (std::size_t i = 0; i < logits.rows; ++i) {
    softmax_row(logits.cols, splat(1), row_of(weights, i),
                [&](auto at) HWY_ATTR { return at.load(row_of(logits, i)); });
  }
}

void sample_concrete_backward(View weights, float temperature, View gradient) {
  const Vec sharpness = splat(1 / temperature);
  for (std::size_t i = 0; i < weights.rows; ++i) {
    const float* weight = row_of(weights, i);
    float* target = row_of(gradient, i);
    Vec sum = zeros();
    sweep(weights.cols, [&](auto at) HWY_ATTR { sum = hn::MulAdd(at.load(weight), at.load(target), sum); });
    const Vec mean = hn::SumOfLanes(df, sum);
    sweep(weights.cols, [&](auto at) HWY_ATTR {
      at.store(hn::Mul(hn::Mul(at.load(weight), sharpness), hn::Sub(at.load(target), mean)), target);
    });
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(sample_gaussian);
HWY_EXPORT(sample_gaussian_backward);
HWY_EXPORT(sample_concrete);
HWY_EXPORT(softmax);
HWY_EXPORT(sample_concrete_backward);

void sample_gaussian(View parameters, std::uint64_t key, View noise, View z, Total* total) {
  HWY_DYNAMIC_DISPATCH(sample_gaussian)(parameters, key, noise, z, total);
}

void gaussian_mode(View parameters, View z, Total* total) { sample_gaussian(parameters, 0, {}, z, total); }

void sample_gaussian_backward(View parameters, View noise, View z_gradient) {
  HWY_DYNAMIC_DISPATCH(sample_gaussian_backward)(parameters, noise, z_gradient);
}

void sample_concrete(View logits, float temperature, std::uint64_t key, std::size_t first_row, View weights) {
  HWY_DYNAMIC_DISPATCH(sample_concrete)(logits, temperature, key, first_row, weights);
}

void softmax(View logits, View weights) { HWY_DYNAMIC_DISPATCH(softmax)(logits, weights); }

void sample_concrete_backward(View weights, float temperature, View gradient) {
  HWY_DYNAMIC_DISPATCH(sample_concrete_backward)(weights, temperature, gradient);
}

}  // namespace oncoloom::compute
#endif
