#pragma once

#include "oncoloom/compute/buffer.hpp"

/// The small units of a visible neural network: tanh, batch normalisation and a scalar head.
///
/// Views here are neurons x cases, so that vectors run along the cases. A case stands for all the rows
/// of a batch that share a cell line (or a drug), and counts as often as it occurs.
namespace oncoloom::compute {

/// The neurons of an ontology term.
inline constexpr std::size_t term_width = 6;

/// A batch as one branch sees it; each view is 1 x cases.
struct Cases {
  View shares;   ///< The share of the batch's rows that each case stands for.
  View targets;  ///< Their mean response.
  std::size_t rows = 0;
};

/// A unit's parameters, or their gradients.
struct UnitWeights {
  View neurons;  ///< neurons x 3: the normalisation's scale and shift, and the head's weight.
  View head;     ///< 1 x 3: the head is scale * tanh(weights . state + bias) + shift; bias, scale, shift.
  View bias;     ///< neurons x 1, added before the tanh; empty for none.
};

/// What a unit keeps between its forward and backward passes.
struct UnitState {
  View squashed;  ///< The pre-activations on entry, and their tanh afterwards.
  View state;     ///< The unit's output.
  View moments;   ///< neurons x 2: the batch's mean and inverse standard deviation.
  View running;   ///< neurons x 2: the running mean and variance.
};

/// Normalises by the batch's statistics and moves the running ones towards them by `momentum`.
/// With null `cases`, normalises by the running statistics.
void unit_forward(const UnitWeights& weights, const UnitState& unit, const Cases* cases, float momentum);

/// The head's value for each case.
void unit_head(const UnitWeights& weights, View state, View out);

/// Adds `head_weight` times the head's mean squared error to `total`, and turns `delta`, the gradient
/// of the state from the units above, into that of the pre-activations. `scratch` is 1 x cases.
/// A `head_weight` of zero skips the head, and leaves its gradients alone.
void unit_backward(const UnitWeights& weights, const UnitState& unit, const Cases& cases, float head_weight,
                   const View& delta, const UnitWeights& gradients, const View& scratch, Total& total);

/// Where a case's neurons lie side by side, each case takes this many floats.
inline constexpr std::size_t case_stride = 8;
/// The kernels below take cases in whole groups of this many. Padding has no share and no mutation.
inline constexpr std::size_t case_group = 16;
[[nodiscard]] constexpr std::size_t padded_cases(std::size_t count) {
  return (count + case_group - 1) / case_group * case_group;
}

/// A term's own genes, and the batch's mutations in them. One flat list of those has no loop whose
/// length varies from gene to gene, which a CPU cannot predict.
struct GeneLinks {
  IndexView links;  ///< For each mutation, its row of the two below.
  IndexView cases;  ///< For each mutation.
  View gates;       ///< genes x 1
  View direct;      ///< genes x term_width
};

/// out = the sum of gate * direct over each case's mutated genes. `by_case` is cases x case_stride
/// of scratch, and `by_link` genes x case_stride.
void gene_input(const GeneLinks& links, const View& by_case, const View& out);
void gene_input_backward(const GeneLinks& links, const View& by_case, const View& by_link, const View& delta,
                         const View& gate_gradients, const View& direct_gradients);

/// out += block child, where `block` is a term_width x term_width matrix held as one row.
void add_child(const View& block, const View& child, const View& out);
/// Sets the block's gradient and adds to the child's.
void add_child_backward(const View& block, const View& child, const View& delta, const View& block_gradient,
                        const View& child_delta);

}  // namespace oncoloom::compute
