#pragma once

#include <cstdint>

#include "oncoloom/compute/buffer.hpp"

/// Random variables that a gradient can pass through. A draw depends on `key` and its position alone.
namespace oncoloom::compute {

/// z = mean + sd * noise, where `parameters` holds the columns of means and then those of raw sds
/// (see sd_floor). Adds the divergence from N(0, I) to `total`.
void sample_gaussian(View parameters, std::uint64_t key, View noise, View z, Total* total);

/// Overwrites `parameters` with the gradient through z, plus that of the divergence.
void sample_gaussian_backward(View parameters, View noise, View z_gradient);

/// z = mean. Adds ln q(z) - ln p(z) at that point to `total`.
void gaussian_mode(View parameters, View z, Total* total);

/// Each row of `weights` = softmax((logits + Gumbel noise) / temperature). The views are the rows from
/// `first_row` of the whole draw.
void sample_concrete(View logits, float temperature, std::uint64_t key, std::size_t first_row, View weights);

/// The same without noise, at a temperature of one.
void softmax(View logits, View weights);

/// Turns the gradient of `weights` into that of the logits, in place.
void sample_concrete_backward(View weights, float temperature, View gradient);

}  // namespace oncoloom::compute
