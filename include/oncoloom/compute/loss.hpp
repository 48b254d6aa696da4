#pragma once

#include "oncoloom/compute/buffer.hpp"

/// Each loss is a sum over a view's cells. It adds that sum to `total`, and overwrites the network's
/// output with the gradient. A null `total` skips the work that only the sum needs.
namespace oncoloom::compute {

/// Where the 0/1 targets of a block of outputs are.
struct BitTargets {
  const PackedRows* bits = nullptr;
  IndexView rows;
  std::size_t first_col = 0;  ///< A multiple of 16.
};

/// scale * (softplus(z) - y z).
void bernoulli_loss(View logits, const BitTargets& targets, float scale, Total* total);

/// scale * (z - y)^2.
void squared_loss(View predicted, View targets, float scale, Total* total);

/// A standard deviation is softplus(raw) plus this.
inline constexpr float sd_floor = 1e-6F;

/// ((y - mean) / sd)^2 / 2 + ln sd, where `parameters` holds the columns of means and then those of raw sds.
void gaussian_loss(View parameters, View targets, Total* total);

}  // namespace oncoloom::compute
