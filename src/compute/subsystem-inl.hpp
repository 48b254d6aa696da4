// The passes of one unit, which the dense layers and an ontology's terms share. Guarded as simd-inl.hpp is.
#if defined(ONCOLOOM_SUBSYSTEM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ONCOLOOM_SUBSYSTEM_INL
#undef ONCOLOOM_SUBSYSTEM_INL
#else
#define ONCOLOOM_SUBSYSTEM_INL
#endif

#include <cmath>

#include "compute/shuffles-inl.hpp"
#include "compute/simd-inl.hpp"
#include "oncoloom/compute/subsystem.hpp"

// A template here works on `N` neurons from `first`, whose values are the rows of the views that it is given.
// Taking several at once hides the latency of their sums.
HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr std::size_t scale_col = 0, shift_col = 1, head_col = 2;  // of UnitWeights::neurons

/// tanh(x) = 2t / (1 + t^2), with t = tanh(x / 2) from seven terms of Lambert's continued fraction.
/// It is good to a few units in the last place, and takes half the work of going through expm1.
HWY_INLINE Vec tanh(Vec x) {
  const Vec limit = splat(9);  // beyond which it rounds to one
  const Vec half =
      hn::Mul(hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySignToAbs(limit, x), x), splat(0.5F));
  const Vec u = hn::Mul(half, half);
  const Vec above =
      hn::Mul(half, hn::MulAdd(hn::MulAdd(hn::Add(u, splat(378)), u, splat(17325)), u, splat(135135)));
  const Vec below =
      hn::MulAdd(hn::MulAdd(hn::MulAdd(u, splat(28), splat(3150)), u, splat(62370)), u, splat(135135));
  return hn::Div(hn::Mul(hn::Add(above, above), below), hn::MulAdd(above, above, hn::Mul(below, below)));
}

/// Sets the moments from the tanh's values, or else from the running statistics.
template <std::size_t N>
HWY_INLINE void find_moments(const UnitArrays& units, std::size_t first, const Cases& cases,
                             Statistics statistics, View squashed) {
  constexpr float variance_floor = 1e-5F;
  const auto set = [&](std::size_t k, float mean, float variance) {
    row_of(units.moments, first + k)[0] = mean;
    row_of(units.moments, first + k)[1] = 1 / std::sqrt(variance + variance_floor);
  };
  const View running = units.running.row_range(first, N);
  if (statistics.momentum < 0) {
    for (std::size_t k = 0; k < N; ++k) set(k, row_of(running, k)[0], row_of(running, k)[1]);
    return;
  }
  const float* counts = cases.counts.address;
  const auto rows = static_cast<float>(cases.rows);
  const float share = 1 / rows;
  Sums<N> sums;
  sweep(squashed.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) sums.add(k, at.load(counts), at.load(row_of(squashed, k)));
  });
  sums.finish();
  Sums<N> squares;
  sweep(squashed.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      const Vec centred = hn::Sub(at.load(row_of(squashed, k)), splat(share * sums[k]));
      squares.add(k, hn::Mul(at.load(counts), centred), centred);
    }
  });
  squares.finish();
  const float momentum = statistics.momentum;
  const float running_share = statistics.of_sample && rows > 1 ? 1 / (rows - 1) : share;
  for (std::size_t k = 0; k < N; ++k) {
    set(k, share * sums[k], share * squares[k]);
    float* own = row_of(running, k);
    own[0] = (1 - momentum) * own[0] + momentum * (share * sums[k]);
    own[1] = (1 - momentum) * own[1] + momentum * (running_share * squares[k]);
  }
}

/// From the tanh to the state.
template <std::size_t N>
struct Normalisation {
  HWY_INLINE Normalisation(const UnitArrays& units, std::size_t first) {
    for (std::size_t k = 0; k < N; ++k) {
      const float* moments = row_of(units.moments, first + k);
      const float* neuron = row_of(units.weights.neurons, first + k);
      mean[k] = moments[0];
      scale[k] = neuron[scale_col] * moments[1];
      shift[k] = neuron[shift_col];
    }
  }
  HWY_INLINE Vec of(std::size_t k, Vec squashed) const {
    return hn::MulAdd(hn::Sub(squashed, splat(mean[k])), splat(scale[k]), splat(shift[k]));
  }
  HWY_INLINE void apply(View squashed, View state) const {
    sweep(squashed.cols, [&](auto at) HWY_ATTR {
      for (std::size_t k = 0; k < N; ++k) at.store(of(k, at.load(row_of(squashed, k))), row_of(state, k));
    });
  }

  float mean[N];
  float scale[N];
  float shift[N];
};

template <class At>
HWY_INLINE Vec head_tanh(const UnitWeights& weights, std::size_t unit, View state, At at) {
  Vec sum = splat(row_of(weights.heads, unit)[0]);
  for (std::size_t k = 0; k < state.rows; ++k) {
    const float weight = row_of(weights.neurons, unit * state.rows + k)[head_col];
    sum = hn::MulAdd(splat(weight), at.load(row_of(state, k)), sum);
  }
  return tanh(sum);
}

/// Leaves the gradient of the head's pre-activation in `out`, and returns its loss as unit_backward() has it.
HWY_INLINE float head_backward(const UnitArrays& units, std::size_t unit, View state, const Cases& cases,
                               float head_weight, float* out) {
  const Vec scale = splat(row_of(units.weights.heads, unit)[1]);
  const Vec shift = splat(row_of(units.weights.heads, unit)[2]);
  const float weight = head_weight / static_cast<float>(cases.rows);
  Sums<4> sums;  // the gradients of the bias, the scale and the shift, and the loss
  sweep(state.cols, [&](auto at) HWY_ATTR {
    const Vec squashed = head_tanh(units.weights, unit, state, at);
    const Vec value = hn::MulAdd(squashed, scale, shift);
    const Vec responses = at.load(cases.sums.address);
    const Vec errors = hn::MulSub(value, at.load(cases.counts.address), responses);
    const Vec of_out = hn::Mul(errors, splat(2 * weight));
    const Vec of_sum = hn::Mul(hn::Mul(of_out, scale), hn::NegMulAdd(squashed, squashed, splat(1)));
    sums.add(0, of_sum);
    sums.add(1, of_out, squashed);
    sums.add(2, of_out);
    sums.add(3, value, hn::Sub(errors, responses));
    at.store(of_sum, out);
  });
  sums.finish();
  for (std::size_t j = 0; j < 3; ++j) row_of(units.gradients.heads, unit)[j] = sums[j];
  return weight * sums[3];
}

/// Adds what the head sends to the deltas, and sets the gradients of its weights on the neurons.
template <std::size_t N>
HWY_INLINE void head_to_neurons(const UnitArrays& units, std::size_t first, View state, const float* of_head,
                                View delta) {
  const View neurons = units.weights.neurons.row_range(first, N);
  Sums<N> of_weight;
  sweep(delta.cols, [&](auto at) HWY_ATTR {
    const Vec above = at.load(of_head);
    for (std::size_t k = 0; k < N; ++k) {
      of_weight.add(k, above, at.load(row_of(state, k)));
      at.store(hn::MulAdd(splat(row_of(neurons, k)[head_col]), above, at.load(row_of(delta, k))),
               row_of(delta, k));
    }
  });
  of_weight.finish();
  for (std::size_t k = 0; k < N; ++k) row_of(units.gradients.neurons, first + k)[head_col] = of_weight[k];
}

/// Back through the normalisation and the tanh.
template <std::size_t N>
HWY_INLINE void neurons_backward(const UnitArrays& units, std::size_t first, const Cases& cases,
                                 View squashed, View delta) {
  const Normalisation<N> forward(units, first);
  Sums<2 * N> sums;
  sweep(delta.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      const Vec of_state = at.load(row_of(delta, k));
      sums.add(k, of_state, hn::Sub(at.load(row_of(squashed, k)), splat(forward.mean[k])));
      sums.add(N + k, of_state);
    }
  });
  sums.finish();
  const float share = 1 / static_cast<float>(cases.rows);
  float slope[N];
  float level[N];
  for (std::size_t k = 0; k < N; ++k) {
    const float inverse_sd = row_of(units.moments, first + k)[1];
    row_of(units.gradients.neurons, first + k)[scale_col] = sums[k] * inverse_sd;
    row_of(units.gradients.neurons, first + k)[shift_col] = sums[N + k];
    slope[k] = share * sums[k] * inverse_sd * inverse_sd;
    level[k] = share * sums[N + k];
  }
  const float* counts = cases.counts.address;
  Sums<N> of_bias;
  sweep(delta.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      const Vec value = at.load(row_of(squashed, k));
      const Vec through_moments =
          hn::MulAdd(hn::Sub(value, splat(forward.mean[k])), splat(slope[k]), splat(level[k]));
      const Vec of_value = hn::Mul(splat(forward.scale[k]), hn::NegMulAdd(at.load(counts), through_moments,
                                                                          at.load(row_of(delta, k))));
      const Vec of_input = hn::Mul(of_value, hn::NegMulAdd(value, value, splat(1)));
      of_bias.add(k, of_input);
      at.store(of_input, row_of(delta, k));
    }
  });
  of_bias.finish();
  for (std::size_t k = 0; k < N; ++k) *row_of(units.gradients.bias, first + k) = of_bias[k];
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
