#pragma once

#include "compute/cuda/queue.hpp"
#include "oncoloom/compute/activation.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/loss.hpp"
#include "oncoloom/compute/update.hpp"

/// The public operations of the same names, for a thread that has a queue.
namespace oncoloom::compute::cuda {

[[nodiscard]] Cells cells(View view);
/// Zeroed.
[[nodiscard]] void* new_memory(std::size_t bytes);
/// `bytes` is a multiple of four.
void upload_bytes(const void* from, std::size_t bytes, void* to);
[[nodiscard]] double take(Total& total);
void move_total(Total& from, Total& to);

void multiply_add(Factor a, Factor b, View addend, View out);
void sum_rows(View from, View sums);
/// So many columns of x[rows], as floats. A plain product with them costs less than Adam's pass over its
/// weights.
[[nodiscard]] View spelt_out(const SparseRows& x, IndexView rows, std::size_t first, std::size_t cols);
void fill(View out, float value);
void copy(View from, View to);
void add(View from, View to);
void transpose(View from, View to);
void gather_rows(View from, IndexView rows, View out);
void gather_cols(View from, IndexView cols, View out);

void activate(Activation activation, View values, View slopes, Dropout dropout);
void apply_slopes(View slopes, View gradient);
void bernoulli_loss(View logits, const BitTargets& targets, float scale, Total* total);
void squared_loss(View predicted, View targets, float scale, Total* total);
void gaussian_loss(View parameters, View targets, Total* total);

void sample_gaussian(View parameters, std::uint64_t key, View noise, View z, Total* total);
void sample_gaussian_backward(View parameters, View noise, View z_gradient);
void sample_concrete(View logits, float temperature, std::uint64_t key, std::size_t first_row, View weights);
void softmax(View logits, View weights);
void sample_concrete_backward(View weights, float temperature, View gradient);

void adam(const AdamStep& step, View gradient, View first_moment, View second_moment, View weights);
void descend(View gradient, float rate, float scale, float threshold, View weights);
void add_absolute_sum(View weights, Total& total);

}  // namespace oncoloom::compute::cuda
