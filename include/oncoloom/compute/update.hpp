#pragma once

#include "oncoloom/compute/buffer.hpp"

/// Passes that change weights.
namespace oncoloom::compute {

/// One step's constants, with the bias corrections folded into `rate` and `epsilon`.
struct AdamStep {
  float rate = 0;
  float beta1 = 0;
  float beta2 = 0;
  float epsilon = 0;
  float l1 = 0;             ///< Adds l1 sign(w) to the gradient.
  float l2 = 0;             ///< Adds l2 w to the gradient.
  bool keep_zeros = false;  ///< Weights that are exactly zero stay so.
};

/// The penalties' gradients, both moments and the weights, in one pass.
void adam(const AdamStep& step, View gradient, View first_moment, View second_moment, View weights);

/// w = (w - rate g) * scale, and then zero where |w| < threshold.
void descend(View gradient, float rate, float scale, float threshold, View weights);

/// Shortens each row by `amount`, stopping at zero: the group lasso's proximal operator.
void shrink_rows(float amount, View weights);

/// total += the sum of |w|.
void add_absolute_sum(View weights, Total& total);

}  // namespace oncoloom::compute
