#include "oncoloom/compute/subsystem.hpp"

#include <algorithm>
#include <cmath>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/subsystem.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

constexpr float variance_floor = 1e-5F;
constexpr std::size_t scale_col = 0, shift_col = 1, head_col = 2;  // of UnitWeights::neurons

/// A case's neurons side by side, which is how its mutated genes add up.
using Neurons = hn::CappedTag<float, 8>;
constexpr std::size_t case_stride = 8;

void unit_forward(const UnitWeights& weights, const UnitState& unit, const Cases* cases, float momentum) {
  const std::size_t count = unit.state.cols;
  for (std::size_t k = 0; k < unit.state.rows; ++k) {
    float* squashed = row_of(unit.squashed, k);
    const Vec bias = splat(weights.bias.empty() ? 0 : *row_of(weights.bias, k));
    sweep(count,
          [&](auto at) HWY_ATTR { at.store(hn::Tanh(df, hn::Add(at.load(squashed), bias)), squashed); });
  }
  for (std::size_t k = 0; k < unit.state.rows; ++k) {
    const float* squashed = row_of(unit.squashed, k);
    float* running = row_of(unit.running, k);
    float mean = running[0];
    float variance = running[1];
    if (cases != nullptr) {
      const float* shares = cases->shares.address;
      Vec sum = zeros();
      sweep(count, [&](auto at) HWY_ATTR { sum = hn::MulAdd(at.load(shares), at.load(squashed), sum); });
      mean = sum_lanes(sum);
      sum = zeros();
      sweep(count, [&](auto at) HWY_ATTR {
        const Vec centred = hn::Sub(at.load(squashed), splat(mean));
        sum = hn::MulAdd(hn::Mul(at.load(shares), centred), centred, sum);
      });
      variance = sum_lanes(sum);
      const auto rows = static_cast<float>(cases->rows);
      running[0] += momentum * (mean - running[0]);
      running[1] += momentum * (variance * rows / std::max(rows - 1, 1.0F) - running[1]);
    }
    const float inverse_sd = 1 / std::sqrt(variance + variance_floor);
    row_of(unit.moments, k)[0] = mean;
    row_of(unit.moments, k)[1] = inverse_sd;
    const Vec scale = splat(row_of(weights.neurons, k)[scale_col] * inverse_sd);
    const Vec shift = splat(row_of(weights.neurons, k)[shift_col]);
    float* state = row_of(unit.state, k);
    sweep(count, [&](auto at) HWY_ATTR {
      at.store(hn::MulAdd(hn::Sub(at.load(squashed), splat(mean)), scale, shift), state);
    });
  }
}

template <class At>
HWY_INLINE Vec head_tanh(const UnitWeights& weights, View state, At at) {
  Vec sum = splat(weights.head.address[0]);
  for (std::size_t k = 0; k < state.rows; ++k) {
    sum = hn::MulAdd(splat(row_of(weights.neurons, k)[head_col]), at.load(row_of(state, k)), sum);
  }
  return hn::Tanh(df, sum);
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
  Vec loss = zeros();
  Vec of_bias = zeros();
  Vec of_scale = zeros();
  Vec of_shift = zeros();
  sweep(state.cols, [&](auto at) HWY_ATTR {
    const Vec squashed = head_tanh(weights, state, at);
    const Vec error = hn::Sub(hn::MulAdd(squashed, scale, shift), at.load(cases.targets.address));
    const Vec of_out = hn::Mul(hn::Mul(error, at.load(cases.shares.address)), splat(2 * head_weight));
    const Vec of_sum = hn::Mul(hn::Mul(of_out, scale), hn::NegMulAdd(squashed, squashed, splat(1)));
    loss = hn::MulAdd(of_out, error, loss);
    of_bias = hn::Add(of_bias, of_sum);
    of_scale = hn::MulAdd(of_out, squashed, of_scale);
    of_shift = hn::Add(of_shift, of_out);
    at.store(of_sum, out);
  });
  add_to(&total, sum_lanes(loss) / 2);
  head_gradient.address[0] = sum_lanes(of_bias);
  head_gradient.address[1] = sum_lanes(of_scale);
  head_gradient.address[2] = sum_lanes(of_shift);
}

void unit_backward(const UnitWeights& weights, const UnitState& unit, const Cases& cases, float head_weight,
                   View delta, const UnitWeights& gradients, View scratch, Total& total) {
  float* of_head = scratch.address;
  head_backward(weights, unit.state, cases, head_weight, gradients.head, of_head, total);
  for (std::size_t k = 0; k < delta.rows; ++k) {
    const float* neuron = row_of(weights.neurons, k);
    const float* squashed = row_of(unit.squashed, k);
    const float* state = row_of(unit.state, k);
    float* target = row_of(delta, k);
    const Vec mean = splat(row_of(unit.moments, k)[0]);
    const Vec inverse_sd = splat(row_of(unit.moments, k)[1]);
    const Vec to_head = splat(neuron[head_col]);
    Vec of_scale = zeros();
    Vec of_shift = zeros();
    Vec of_weight = zeros();
    sweep(delta.cols, [&](auto at) HWY_ATTR {
      const Vec of_state = hn::MulAdd(to_head, at.load(of_head), at.load(target));
      of_scale = hn::MulAdd(of_state, hn::Mul(hn::Sub(at.load(squashed), mean), inverse_sd), of_scale);
      of_shift = hn::Add(of_shift, of_state);
      of_weight = hn::MulAdd(at.load(of_head), at.load(state), of_weight);
    });
    of_scale = hn::SumOfLanes(df, of_scale);
    of_shift = hn::SumOfLanes(df, of_shift);
    float* gradient = row_of(gradients.neurons, k);
    gradient[scale_col] = hn::GetLane(of_scale);
    gradient[shift_col] = hn::GetLane(of_shift);
    gradient[head_col] = sum_lanes(of_weight);

    const Vec gain = hn::Mul(splat(neuron[scale_col]), inverse_sd);
    Vec of_bias = zeros();
    sweep(delta.cols, [&](auto at) HWY_ATTR {
      const Vec value = at.load(squashed);
      const Vec of_state = hn::MulAdd(to_head, at.load(of_head), at.load(target));
      const Vec through_moments = hn::MulAdd(hn::Mul(hn::Sub(value, mean), inverse_sd), of_scale, of_shift);
      const Vec of_value =
          hn::Mul(gain, hn::NegMulAdd(at.load(cases.shares.address), through_moments, of_state));
      const Vec of_input = hn::Mul(of_value, hn::NegMulAdd(value, value, splat(1)));
      of_bias = hn::Add(of_bias, of_input);
      at.store(of_input, target);
    });
    if (!gradients.bias.empty()) *row_of(gradients.bias, k) = sum_lanes(of_bias);
  }
}

void gene_input(const GeneLinks& links, const SparseRows& carriers, View scratch, View out) {
  const Neurons dn;
  float* sums = scratch.address;
  const Index* starts = carriers.starts.address;
  const Index* cases = carriers.columns.address;
  std::fill_n(sums, out.cols * case_stride, 0.0F);
  for (std::size_t link = 0; link < links.genes.size; ++link) {
    const Index gene = links.genes.address[link];
    const Index end = starts[gene + 1];
    sweep<Neurons>(term_width, [&](auto at) HWY_ATTR {
      const auto weight =
          hn::Mul(at.load(row_of(links.direct, link)), hn::Set(dn, *row_of(links.gates, link)));
      for (Index one = starts[gene]; one < end; ++one) {
        float* sum = sums + cases[one] * case_stride + at.first;
        hn::Store(hn::Add(hn::Load(dn, sum), weight), dn, sum);
      }
    });
  }
  for (std::size_t k = 0; k < term_width; ++k) {
    float* target = row_of(out, k);
    for (std::size_t i = 0; i < out.cols; ++i) target[i] = sums[i * case_stride + k];
  }
}

void gene_input_backward(const GeneLinks& links, const SparseRows& carriers, View scratch, View delta,
                         View gate_gradients, View direct_gradients) {
  const Neurons dn;
  float* deltas = scratch.address;
  const Index* starts = carriers.starts.address;
  const Index* cases = carriers.columns.address;
  for (std::size_t i = 0; i < delta.cols; ++i) {
    for (std::size_t k = 0; k < term_width; ++k) deltas[i * case_stride + k] = row_of(delta, k)[i];
  }
  for (std::size_t link = 0; link < links.genes.size; ++link) {
    const Index gene = links.genes.address[link];
    const Index end = starts[gene + 1];
    auto of_gate = hn::Zero(dn);
    sweep<Neurons>(term_width, [&](auto at) HWY_ATTR {
      auto sum = hn::Zero(dn);
      for (Index one = starts[gene]; one < end; ++one) {
        sum = hn::Add(sum, hn::Load(dn, deltas + cases[one] * case_stride + at.first));
      }
      of_gate = hn::MulAdd(at.keep(sum), at.load(row_of(links.direct, link)), of_gate);
      at.store(hn::Mul(sum, hn::Set(dn, *row_of(links.gates, link))), row_of(direct_gradients, link));
    });
    *row_of(gate_gradients, link) = sum_lanes(dn, of_gate);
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

void add_child(View block, View child, View out) {
  add_block_product(block.address, term_width, 1, child, out);
}

void add_child_backward(View block, View child, View delta, View block_gradient, View child_delta) {
  add_block_product(block.address, 1, term_width, delta, child_delta);
  for (std::size_t k = 0; k < term_width; ++k) {
    Vec sums[term_width];
    for (Vec& sum : sums) sum = zeros();
    sweep(delta.cols, [&](auto at) HWY_ATTR {
      const Vec above = at.load(row_of(delta, k));
      for (std::size_t j = 0; j < term_width; ++j) {
        sums[j] = hn::MulAdd(above, at.load(row_of(child, j)), sums[j]);
      }
    });
    for (std::size_t j = 0; j < term_width; ++j) {
      block_gradient.address[k * term_width + j] = sum_lanes(sums[j]);
    }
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
                   View delta, const UnitWeights& gradients, View scratch, Total& total) {
  HWY_DYNAMIC_DISPATCH(unit_backward)(weights, unit, cases, head_weight, delta, gradients, scratch, total);
}

void gene_input(const GeneLinks& links, const SparseRows& carriers, View scratch, View out) {
  HWY_DYNAMIC_DISPATCH(gene_input)(links, carriers, scratch, out);
}

void gene_input_backward(const GeneLinks& links, const SparseRows& carriers, View scratch, View delta,
                         View gate_gradients, View direct_gradients) {
  HWY_DYNAMIC_DISPATCH(gene_input_backward)(links, carriers, scratch, delta, gate_gradients,
                                            direct_gradients);
}

void add_child(View block, View child, View out) { HWY_DYNAMIC_DISPATCH(add_child)(block, child, out); }

void add_child_backward(View block, View child, View delta, View block_gradient, View child_delta) {
  HWY_DYNAMIC_DISPATCH(add_child_backward)(block, child, delta, block_gradient, child_delta);
}

}  // namespace oncoloom::compute
#endif
