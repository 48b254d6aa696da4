#pragma once

#include "oncoloom/compute/buffer.hpp"

/// Products, and the ways of moving rows and columns about.
namespace oncoloom::compute {

enum class Write : bool { replace, add };

/// A factor of a product: a view, or its transpose.
struct Factor {
  View view;
  bool transpose = false;

  Factor(View as_is) : view(as_is) {}  // NOLINT(google-explicit-constructor)
  Factor(View of, bool flipped) : view(of), transpose(flipped) {}
};
[[nodiscard]] inline Factor transposed(View view) { return {view, true}; }

/// out = a b, or out += a b, on the calling thread.
void multiply(Factor a, Factor b, View out, Write write = Write::replace);
/// out = a b + addend, which is a row to add to every row, a view of out's shape, or empty.
void multiply_add(Factor a, Factor b, View addend, View out);

/// Says what will be needed after this thread's next products. They fetch it as they go, since their
/// arithmetic leaves the memory idle. It replaces any earlier hint, and changes no result.
void prefetch(View first, View second = {});

/// out += x[rows] weights, for a 0/1 matrix x: each row of `out` gains a sum of rows of `weights`.
void add_sparse_product(const SparseRows& x, IndexView rows, View weights, View out);
/// gradient = x[rows]' delta: the gradient of the above, for the weights' rows from `first`.
void sparse_gradient(const SparseRows& x, IndexView rows, View delta, View gradient, std::size_t first = 0);

void fill(View out, float value);
void copy(View from, View to);
/// to += from.
void add(View from, View to);
void transpose(View from, View to);
/// Copies one row to every row of `out`.
void broadcast(View row, View out);
/// sums (one row) = the sum of the rows of `from`.
void sum_rows(View from, View sums);
/// out[i] = from[rows[i]].
void gather_rows(View from, IndexView rows, View out);
/// out[:, j] = from[:, cols[j]].
void gather_cols(View from, IndexView cols, View out);
/// to[:, cols[j]] += from[:, j].
void scatter_add_cols(View from, IndexView cols, View to);

}  // namespace oncoloom::compute
