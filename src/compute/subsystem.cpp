#include "oncoloom/compute/subsystem.hpp"

#include <algorithm>
#include <cmath>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/subsystem.cpp"
#include <hwy/foreach_target.h>

#include "compute/shuffles-inl.hpp"
#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr float variance_floor = 1e-5F;
constexpr std::size_t scale_col = 0, shift_col = 1, head_col = 2;  // of UnitWeights::neurons

/// A case's neurons side by side, which is how its mutated genes add up.
using Neurons = hn::CappedTag<float, case_stride>;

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

/// `N` of a unit's neurons, from `first`. Taking several at once hides the latency of their sums.
template <std::size_t N>
HWY_INLINE void neurons_forward(const UnitWeights& weights, const UnitState& unit, std::size_t first,
                                const Cases* cases, float momentum) {
  const View squashed = unit.squashed.row_range(first, N);
  const View state = unit.state.row_range(first, N);
  float bias[N];
  for (std::size_t k = 0; k < N; ++k) bias[k] = weights.bias.empty() ? 0 : *row_of(weights.bias, first + k);
  sweep(state.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      at.store(tanh(hn::Add(at.load(row_of(squashed, k)), splat(bias[k]))), row_of(squashed, k));
    }
  });
  Sums<N> means;
  Sums<N> variances;
  if (cases != nullptr) {
    const float* shares = cases->shares.address;
    sweep(state.cols, [&](auto at) HWY_ATTR {
      for (std::size_t k = 0; k < N; ++k) means.add(k, at.load(shares), at.load(row_of(squashed, k)));
    });
    means.finish();
    sweep(state.cols, [&](auto at) HWY_ATTR {
      for (std::size_t k = 0; k < N; ++k) {
        const Vec centred = hn::Sub(at.load(row_of(squashed, k)), splat(means[k]));
        variances.add(k, hn::Mul(at.load(shares), centred), centred);
      }
    });
    variances.finish();
  }
  const float rows = cases != nullptr ? static_cast<float>(cases->rows) : 1;
  const float unbiased = rows / (rows > 1 ? rows - 1 : 1);
  float mean[N];
  float scale[N];
  float shift[N];
  for (std::size_t k = 0; k < N; ++k) {
    float* running = row_of(unit.running, first + k);
    mean[k] = cases != nullptr ? means[k] : running[0];
    const float variance = cases != nullptr ? variances[k] : running[1];
    if (cases != nullptr) {
      running[0] = (1 - momentum) * running[0] + momentum * mean[k];
      running[1] = (1 - momentum) * running[1] + momentum * variance * unbiased;
    }
    const float inverse_sd = 1 / std::sqrt(variance + variance_floor);
    row_of(unit.moments, first + k)[0] = mean[k];
    row_of(unit.moments, first + k)[1] = inverse_sd;
    scale[k] = row_of(weights.neurons, first + k)[scale_col] * inverse_sd;
    shift[k] = row_of(weights.neurons, first + k)[shift_col];
  }
  sweep(state.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      const Vec centred = hn::Sub(at.load(row_of(squashed, k)), splat(mean[k]));
      at.store(hn::MulAdd(centred, splat(scale[k]), splat(shift[k])), row_of(state, k));
    }
  });
}

void unit_forward(const UnitWeights& weights, const UnitState& unit, const Cases* cases, float momentum) {
  std::size_t k = 0;
  for (; k + term_width <= unit.state.rows; k += term_width) {
    neurons_forward<term_width>(weights, unit, k, cases, momentum);
  }
  for (; k < unit.state.rows; ++k) neurons_forward<1>(weights, unit, k, cases, momentum);
}

template <class At>
HWY_INLINE Vec head_tanh(const UnitWeights& weights, View state, At at) {
  Vec sum = splat(weights.head.address[0]);
  for (std::size_t k = 0; k < state.rows; ++k) {
    sum = hn::MulAdd(splat(row_of(weights.neurons, k)[head_col]), at.load(row_of(state, k)), sum);
  }
  return tanh(sum);
}

void unit_head(const UnitWeights& weights, View state, View out) {
  const float* head = weights.head.address;
  sweep(state.cols, [&](auto at) HWY_ATTR {
    at.store(hn::MulAdd(head_tanh(weights, state, at), splat(head[1]), splat(head[2])), out.address);
  });
}

/// Leaves the gradient of the head's pre-activation in `out`.
HWY_INLINE void head_backward(const UnitWeights& weights, View state, const Cases& cases, float head_weight,
                              View head_gradient, float* out, Total& total) {
  const Vec scale = splat(weights.head.address[1]);
  const Vec shift = splat(weights.head.address[2]);
  Sums<4> sums;  // the gradients of the bias, the scale and the shift, and twice the loss
  sweep(state.cols, [&](auto at) HWY_ATTR {
    const Vec squashed = head_tanh(weights, state, at);
    const Vec error = hn::Sub(hn::MulAdd(squashed, scale, shift), at.load(cases.targets.address));
    const Vec of_out = hn::Mul(hn::Mul(error, at.load(cases.shares.address)), splat(2 * head_weight));
    const Vec of_sum = hn::Mul(hn::Mul(of_out, scale), hn::NegMulAdd(squashed, squashed, splat(1)));
    sums.add(0, of_sum);
    sums.add(1, of_out, squashed);
    sums.add(2, of_out);
    sums.add(3, of_out, error);
    at.store(of_sum, out);
  });
  sums.finish();
  for (std::size_t j = 0; j < 3; ++j) head_gradient.address[j] = sums[j];
  add_to(&total, sums[3] / 2);
}

/// Adds what the head sends to `N` neurons' deltas, and sets the gradients of its weights on them.
template <std::size_t N>
HWY_INLINE void head_to_neurons(View neurons, View state, const float* of_head, View delta, View gradients) {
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
  for (std::size_t k = 0; k < N; ++k) row_of(gradients, k)[head_col] = of_weight[k];
}

/// `of_head` is null where there is no head.
template <std::size_t N>
HWY_INLINE void neurons_backward(const UnitWeights& weights, const UnitState& unit, std::size_t first,
                                 const float* shares, const float* of_head, View all_deltas,
                                 const UnitWeights& gradients) {
  const View neurons = weights.neurons.row_range(first, N);
  const View of_neurons = gradients.neurons.row_range(first, N);
  const View squashed = unit.squashed.row_range(first, N);
  const View moments = unit.moments.row_range(first, N);
  const View delta = all_deltas.row_range(first, N);
  if (of_head != nullptr)
    head_to_neurons<N>(neurons, unit.state.row_range(first, N), of_head, delta, of_neurons);
  float mean[N];
  for (std::size_t k = 0; k < N; ++k) mean[k] = row_of(moments, k)[0];
  Sums<2 * N> sums;
  sweep(delta.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      const Vec of_state = at.load(row_of(delta, k));
      sums.add(k, of_state, hn::Sub(at.load(row_of(squashed, k)), splat(mean[k])));
      sums.add(N + k, of_state);
    }
  });
  sums.finish();
  float slope[N];
  float gain[N];
  for (std::size_t k = 0; k < N; ++k) {
    const float inverse_sd = row_of(moments, k)[1];
    row_of(of_neurons, k)[scale_col] = sums[k] * inverse_sd;
    row_of(of_neurons, k)[shift_col] = sums[N + k];
    slope[k] = sums[k] * inverse_sd * inverse_sd;
    gain[k] = row_of(neurons, k)[scale_col] * inverse_sd;
  }
  Sums<N> of_bias;
  sweep(delta.cols, [&](auto at) HWY_ATTR {
    for (std::size_t k = 0; k < N; ++k) {
      const Vec value = at.load(row_of(squashed, k));
      const Vec through_moments =
          hn::MulAdd(hn::Sub(value, splat(mean[k])), splat(slope[k]), splat(sums[N + k]));
      const Vec of_value =
          hn::Mul(splat(gain[k]), hn::NegMulAdd(at.load(shares), through_moments, at.load(row_of(delta, k))));
      const Vec of_input = hn::Mul(of_value, hn::NegMulAdd(value, value, splat(1)));
      of_bias.add(k, of_input);
      at.store(of_input, row_of(delta, k));
    }
  });
  if (gradients.bias.empty()) return;
  of_bias.finish();
  for (std::size_t k = 0; k < N; ++k) *row_of(gradients.bias, first + k) = of_bias[k];
}

void unit_backward(const UnitWeights& weights, const UnitState& unit, const Cases& cases, float head_weight,
                   const View& delta, const UnitWeights& gradients, const View& scratch, Total& total) {
  float* of_head = head_weight != 0 ? scratch.address : nullptr;
  if (of_head != nullptr)
    head_backward(weights, unit.state, cases, head_weight, gradients.head, of_head, total);
  const float* shares = cases.shares.address;
  std::size_t k = 0;
  for (; k + term_width <= delta.rows; k += term_width) {
    neurons_backward<term_width>(weights, unit, k, shares, of_head, delta, gradients);
  }
  for (; k < delta.rows; ++k) neurons_backward<1>(weights, unit, k, shares, of_head, delta, gradients);
}

void gene_input(const GeneLinks& links, const View& by_case, const View& out) {
  const Neurons dn;
  const GeneLinks own = links;  // a copy, which the compiler knows that no store changes
  float* sums = by_case.address;
  for (std::size_t i = 0; i < out.cols * case_stride; i += lanes) hn::Store(zeros(), df, sums + i);
  for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
    for (std::size_t one = 0; one < own.links.size; ++one) {
      const Index link = own.links.address[one];
      float* sum = sums + own.cases.address[one] * case_stride + first;
      const auto direct = hn::LoadU(dn, row_of(own.direct, link) + first);
      hn::Store(hn::MulAdd(direct, hn::Set(dn, own.gates.address[link]), hn::Load(dn, sum)), dn, sum);
    }
  }
  for (std::size_t i = 0; i < out.cols; i += lanes) {
    Vec tile[case_stride];
    for (std::size_t k = 0; k < case_stride; ++k) tile[k] = hn::Load(df, sums + i * case_stride + k * lanes);
    transpose_tile<case_stride>(tile);
    for (std::size_t k = 0; k < term_width; ++k) hn::StoreU(tile[k], df, row_of(out, k) + i);
  }
}

void gene_input_backward(const GeneLinks& links, const View& by_case, const View& by_link, const View& delta,
                         const View& gate_gradients, const View& direct_gradients) {
  const Neurons dn;
  const GeneLinks own = links;
  float* deltas = by_case.address;
  float* sums = by_link.address;
  for (std::size_t i = 0; i < delta.cols; i += lanes) {
    Vec tile[case_stride];
    for (std::size_t k = 0; k < case_stride; ++k) {
      tile[k] = k < term_width ? hn::LoadU(df, row_of(delta, k) + i) : zeros();
    }
    transpose_tile<lanes>(tile);
    for (std::size_t k = 0; k < case_stride; ++k)
      hn::Store(tile[k], df, deltas + i * case_stride + k * lanes);
  }
  std::fill_n(sums, own.gates.rows * case_stride, 0.0F);
  for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
    for (std::size_t one = 0; one < own.links.size; ++one) {
      float* sum = sums + own.links.address[one] * case_stride + first;
      const auto of_case = hn::Load(dn, deltas + own.cases.address[one] * case_stride + first);
      hn::Store(hn::Add(hn::Load(dn, sum), of_case), dn, sum);
    }
  }
  for (std::size_t link = 0; link < own.gates.rows; ++link) {
    auto of_gate = hn::Zero(dn);
    sweep<Neurons>(term_width, [&](auto at) HWY_ATTR {
      const auto sum = hn::Load(dn, sums + link * case_stride + at.first);
      const auto of_direct = hn::Mul(sum, hn::Set(dn, own.gates.address[link]));
      of_gate = hn::MulAdd(sum, hn::LoadU(dn, row_of(own.direct, link) + at.first), of_gate);
      if (link + 1 < own.gates.rows) {  // spills into the next row, which is written next
        hn::StoreU(of_direct, dn, row_of(direct_gradients, link) + at.first);
      } else {
        at.store(of_direct, row_of(direct_gradients, link));
      }
    });
    gate_gradients.address[link] = sum_lanes(dn, of_gate);
  }
}

/// out[k] += the sum over j of block[k * out_step + j * in_step] in[j].
HWY_INLINE void add_block_product(const float* block, std::size_t out_step, std::size_t in_step, View in,
                                  View out) {
  sweep(out.cols, [&](auto at) HWY_ATTR {
    Vec inputs[term_width];
    for (std::size_t j = 0; j < term_width; ++j) inputs[j] = at.load(row_of(in, j));
    for (std::size_t k = 0; k < term_width; ++k) {
      Vec sum = at.load(row_of(out, k));
      for (std::size_t j = 0; j < term_width; ++j) {
        sum = hn::MulAdd(splat(block[k * out_step + j * in_step]), inputs[j], sum);
      }
      at.store(sum, row_of(out, k));
    }
  });
}

void add_child(const View& block, const View& child, const View& out) {
  add_block_product(block.address, term_width, 1, child, out);
}

void add_child_backward(const View& block, const View& child, const View& delta, const View& block_gradient,
                        const View& child_delta) {
  add_block_product(block.address, 1, term_width, delta, child_delta);
  for (std::size_t k = 0; k < term_width; k += 2) {
    Sums<2 * term_width> sums;
    sweep(delta.cols, [&](auto at) HWY_ATTR {
      for (std::size_t j = 0; j < term_width; ++j) {
        const Vec below = at.load(row_of(child, j));
        sums.add(j, at.load(row_of(delta, k)), below);
        sums.add(term_width + j, at.load(row_of(delta, k + 1)), below);
      }
    });
    sums.finish();
    for (std::size_t j = 0; j < 2 * term_width; ++j) block_gradient.address[k * term_width + j] = sums[j];
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(unit_forward);
HWY_EXPORT(unit_head);
HWY_EXPORT(unit_backward);
HWY_EXPORT(gene_input);
HWY_EXPORT(gene_input_backward);
HWY_EXPORT(add_child);
HWY_EXPORT(add_child_backward);

void unit_forward(const UnitWeights& weights, const UnitState& unit, const Cases* cases, float momentum) {
  HWY_DYNAMIC_DISPATCH(unit_forward)(weights, unit, cases, momentum);
}

void unit_head(const UnitWeights& weights, View state, View out) {
  HWY_DYNAMIC_DISPATCH(unit_head)(weights, state, out);
}

void unit_backward(const UnitWeights& weights, const UnitState& unit, const Cases& cases, float head_weight,
                   const View& delta, const UnitWeights& gradients, const View& scratch, Total& total) {
  HWY_DYNAMIC_DISPATCH(unit_backward)(weights, unit, cases, head_weight, delta, gradients, scratch, total);
}

void gene_input(const GeneLinks& links, const View& by_case, const View& out) {
  HWY_DYNAMIC_DISPATCH(gene_input)(links, by_case, out);
}

void gene_input_backward(const GeneLinks& links, const View& by_case, const View& by_link, const View& delta,
                         const View& gate_gradients, const View& direct_gradients) {
  HWY_DYNAMIC_DISPATCH(gene_input_backward)(links, by_case, by_link, delta, gate_gradients, direct_gradients);
}

void add_child(const View& block, const View& child, const View& out) {
  HWY_DYNAMIC_DISPATCH(add_child)(block, child, out);
}

void add_child_backward(const View& block, const View& child, const View& delta, const View& block_gradient,
                        const View& child_delta) {
  HWY_DYNAMIC_DISPATCH(add_child_backward)(block, child, delta, block_gradient, child_delta);
}

}  // namespace oncoloom::compute
#endif
