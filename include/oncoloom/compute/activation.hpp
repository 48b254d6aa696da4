#pragma once

#include <cstdint>

#include "oncoloom/compute/buffer.hpp"

namespace oncoloom::compute {

enum class Activation : std::uint8_t {
  identity,
  relu,
  leaky_relu,  ///< Slope 0.1 below zero.
  elu,
  softplus,
  sigmoid,
};

/// Zeroes a share of the values and scales up the rest. Which ones depends on `key` and position alone.
struct Dropout {
  float rate = 0;
  std::uint64_t key = 0;
  /// The values are the columns from `first_col` of a layer this wide.
  std::size_t all_cols = 0;
  std::size_t first_col = 0;
};

/// Applies the activation and then dropout in place, and leaves the derivative of both in `slopes`.
void activate(Activation activation, View values, View slopes, Dropout dropout = {});

/// gradient *= slopes: the backward pass of activate().
void apply_slopes(View slopes, View gradient);

}  // namespace oncoloom::compute
