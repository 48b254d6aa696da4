#pragma once

#include <functional>

#include "oncoloom/nn/optimiser.hpp"

namespace oncoloom::nn {

/// Proximal gradient steps on one parameter, with the step size found by backtracking. Alternating these
/// between parameters is PALM (Bolte, Sabach and Teboulle), under which the penalised loss never rises.
class BacktrackingStep {
 public:
  /// A forward and backward pass on a fixed batch, which returns the loss without its penalty.
  using Pass = std::function<double(Optimiser&)>;

  BacktrackingStep(const Parameter& parameter, float max_size);

  /// Tries twice the last size, and halves it until the loss stays under its quadratic bound and
  /// `acceptable`, if given, holds. If no size does, the weights are left as they were.
  void take(const Pass& pass, const std::function<bool()>& acceptable = {});

 private:
  const Parameter& parameter_;
  compute::Tensor gradient_;
  float max_size_;
  float size_;
};

}  // namespace oncoloom::nn
