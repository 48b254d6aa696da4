#include "oncoloom/compute/activation.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/activation.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

struct Activated {
  Vec value;
  Vec slope;
};

template <class Function>
void activate_with(View values, View slopes, Dropout dropout, const Function& function) {
  const Vec rate = splat(dropout.rate);
  const Vec boost = splat(1 / (1 - dropout.rate));
  for (std::size_t i = 0; i < values.rows; ++i) {
    float* value = row_of(values, i);
    float* slope = row_of(slopes, i);
    sweep(values.cols, [&](auto at) HWY_ATTR {
      Activated out = function(at.load(value));
      if (dropout.rate > 0) {
        const Vec draw = random_uniform(dropout.key, i * dropout.all_cols + dropout.first_col + at.first);
        const Vec factor = hn::IfThenZeroElse(hn::Lt(draw, rate), boost);
        out = {hn::Mul(out.value, factor), hn::Mul(out.slope, factor)};
      }
      at.store(out.value, value);
      at.store(out.slope, slope);
    });
  }
}

void activate(Activation activation, View values, View slopes, Dropout dropout) {
  switch (activation) {
    case Activation::identity:
    case Activation::relu:
    case Activation::leaky_relu: {
      const float leak = activation == Activation::leaky_relu ? 0.1F : activation == Activation::relu ? 0 : 1;
      activate_with(values, slopes, dropout, [leak](Vec x) HWY_ATTR {
        const Vec slope = hn::IfThenElse(hn::Gt(x, zeros()), splat(1), splat(leak));
        return Activated{hn::Mul(x, slope), slope};
      });
      break;
    }
    case Activation::elu:
      activate_with(values, slopes, dropout, [](Vec x) HWY_ATTR {
        const auto positive = hn::Gt(x, zeros());
        const Vec slope = exp_negative(hn::IfThenZeroElse(positive, x));
        return Activated{hn::IfThenElse(positive, x, hn::Sub(slope, splat(1))), slope};
      });
      break;
    case Activation::softplus:
      activate_with(values, slopes, dropout, [](Vec x) HWY_ATTR {
        const Logistic logistic(x);
        return Activated{logistic.softplus(), logistic.sigmoid()};
      });
      break;
    case Activation::sigmoid:
      activate_with(values, slopes, dropout, [](Vec x) HWY_ATTR {
        const Vec value = Logistic(x).sigmoid();
        return Activated{value, hn::NegMulAdd(value, value, value)};
      });
      break;
  }
}

void apply_slopes(View slopes, View gradient) {
  for (std::size_t i = 0; i < gradient.rows; ++i) {
    const float* slope = row_of(slopes, i);
    float* target = row_of(gradient, i);
    sweep(gradient.cols,
          [&](auto at) HWY_ATTR { at.store(hn::Mul(at.load(target), at.load(slope)), target); });
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(activate);
HWY_EXPORT(apply_slopes);

void activate(Activation activation, View values, View slopes, Dropout dropout) {
  HWY_DYNAMIC_DISPATCH(activate)(activation, values, slopes, dropout);
}

void apply_slopes(View slopes, View gradient) { HWY_DYNAMIC_DISPATCH(apply_slopes)(slopes, gradient); }

}  // namespace oncoloom::compute
#endif
