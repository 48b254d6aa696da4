#pragma once

#include <span>

#include "oncoloom/core/matrix.hpp"

/// Single-precision products of a few rows of a matrix with two vectors, so that a caller can use the rows
/// for both A x and A' y while they are in the cache.
namespace oncoloom::compute {

inline constexpr std::size_t rank_two_rows = 8;

/// A block of rank_two_rows rows from `first_row`, in which the matrix's last row stands for any beyond it.
struct RowBlock {
  const Matrix<float>& matrix;
  std::size_t first_row;
};
/// A number for each of two vectors and each row of a block.
using BlockPairs = float[2][rank_two_rows];

/// out[v][r] = row r . row v of `vectors`.
void dot_pairs(const RowBlock& rows, const Matrix<float>& vectors, BlockPairs& out);

/// Row v of `sums` += the sum of weights[v][r] times row r.
void add_pairs(const RowBlock& rows, const BlockPairs& weights, Matrix<float>& sums);

void exponentiate(std::span<float> values);

}  // namespace oncoloom::compute
