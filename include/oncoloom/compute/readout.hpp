#pragma once

#include <array>

#include "oncoloom/compute/subsystem.hpp"

/// A small Bayesian regression for each drug, on the state of the cell lines it was tested on.
namespace oncoloom::compute {

/// A drug's level, and its slope on each neuron of the root.
inline constexpr std::size_t readout_width = term_width + 1;
/// The most parts into which threads divide the drugs.
inline constexpr std::size_t readout_parts = 8;

/// Measured responses, grouped by drug.
struct DrugResponses {
  IndexView starts;  ///< Drug d has the entries from starts[d] up to starts[d + 1].
  IndexView cases;
  View values;  ///< 1 x entries
};

/// A drug's coefficients are normal and independent, and so is the noise on each response.
struct ReadoutPrior {
  View means;  ///< drugs x readout_width; a stride of zero gives all drugs the same.
  std::array<float, readout_width> variances{};
  float noise = 1;          ///< A variance.
  float state_penalty = 0;  ///< Times the sum of the squared states, added to the loss.
};

/// Sets each drug's row of `coefficients` to their posterior mean, given `states` (term_width x cases).
/// Adds `scale` times the loss to `total`: -2 noise ln(marginal likelihood), but for a constant.
/// Unless `delta` is empty, sets it to the gradient of that. `scratch` is (readout_parts + 1) cases x
/// case_stride.
void fit_readout(const DrugResponses& responses, const ReadoutPrior& prior, View states, View scratch,
                 View coefficients, View delta, float scale, Total& total);

}  // namespace oncoloom::compute
