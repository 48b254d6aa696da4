#pragma once

#include "oncoloom/compute/buffer.hpp"

/// The small units of a visible neural network: tanh, batch normalisation and a scalar head.
///
/// Views here are neurons x cases, so that vectors run along the cases. A case stands for all the rows
/// of a batch that a unit cannot tell apart, and counts as often as it occurs.
namespace oncoloom::compute {

/// The neurons of an ontology term.
inline constexpr std::size_t term_width = 6;
/// Where a case's neurons lie side by side, each case takes this many floats.
inline constexpr std::size_t case_stride = 8;

/// A batch as one unit sees it; each view is 1 x cases.
struct Cases {
  View counts;  ///< The rows that each case stands for, which may be none.
  View sums;    ///< Of their responses.
  std::size_t rows = 0;
  double sum = 0;  ///< Of all the responses.
};

/// Which mean and variance a forward pass normalises by.
struct Statistics {
  /// The batch's, towards which the running ones move by this share; if it is negative, the running ones.
  float momentum = -1;
  bool of_sample = true;  ///< The running variance is then the unbiased one.
};

/// The parameters of some units, or their gradients.
struct UnitWeights {
  View neurons;  ///< neurons x 3: the normalisation's scale and shift, and the head's weight.
  View heads;    ///< units x 3: the head is scale * tanh(weights . state + bias) + shift; bias, scale, shift.
  View bias;     ///< neurons x 1, added before the tanh. The parameters, but not the gradients, may lack it.
};

/// Units of one width, stacked along the rows.
struct UnitArrays {
  UnitWeights weights;
  UnitWeights gradients;
  View moments;  ///< neurons x 2: the mean and inverse standard deviation of the last forward pass.
  View running;  ///< neurons x 2: the running mean and variance.
};

/// For a single unit. `squashed` holds the pre-activations on entry, and their tanh afterwards.
void unit_forward(const UnitArrays& unit, const Cases& cases, Statistics statistics, const View& squashed,
                  const View& state);

/// The head's value for each case.
void unit_head(const UnitArrays& unit, const View& state, const View& out);

/// Turns `delta`, the gradient of the state from the units above, into that of the pre-activations. Adds to
/// `total` `head_weight` times the head's mean squared error, less the responses' mean square.
/// `scratch` is 1 x cases.
void unit_backward(const UnitArrays& unit, const Cases& cases, float head_weight, const View& squashed,
                   const View& state, const View& delta, const View& scratch, Total& total);

}  // namespace oncoloom::compute
