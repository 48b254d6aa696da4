#pragma once

#include <functional>
#include <optional>

#include "oncoloom/nn/optimiser.hpp"

namespace oncoloom::nn {

/// Proximal gradient steps on one parameter, with the step size found by backtracking. Alternating these
/// between parameters is PALM (Bolte, Sabach and Teboulle), under which the penalised loss never rises.
class BacktrackingStep {
 public:
  /// A forward and backward pass on a fixed batch, which returns the loss without its penalty.
  using Pass = std::function<double(Optimiser&)>;

  /// `last_size` carries on from another object, when the network has been rebuilt.
  BacktrackingStep(const Parameter& parameter, float max_size, std::optional<float> last_size = {});

  /// Multiplies each row's penalty, as in the adaptive lasso. By default all count the same.
  void weigh_rows(std::vector<float> weights) { row_weights_ = std::move(weights); }

  /// Tries twice the last size, and halves it until the loss stays under its quadratic bound and
  /// `acceptable`, if given, holds. If no size does, the weights are left as they were.
  /// `forward`, if given, returns the same loss as `pass` without the cost of its gradients.
  void take(const Pass& pass, const std::function<double()>& forward = {},
            const std::function<bool()>& acceptable = {});
  [[nodiscard]] float last_size() const { return size_; }

 private:
  /// A gradient step, and then the hard threshold and the group lasso's shrinkage.
  [[nodiscard]] Matrix<float> moved(const Matrix<float>& from, const Matrix<float>& gradient,
                                    float size) const;

  const Parameter& parameter_;
  std::vector<float> row_weights_;
  compute::Tensor gradient_;
  float max_size_;
  float size_;
};

}  // namespace oncoloom::nn
