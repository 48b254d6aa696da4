#pragma once

#include <span>

#include "oncoloom/core/bit_matrix.hpp"

namespace oncoloom::compute {

/// How well logits predict a 0/1 outcome. The last three are NaN unless both classes occur.
struct BinaryScores {
  double cross_entropy = not_available;  ///< The mean.
  double auroc = not_available;          ///< A tie counts one half.
  double aupr = not_available;           ///< Average precision, with tied scores entering together.
  /// With straight lines between the points, which flatters a score with many ties.
  double trapezoid_aupr = not_available;
};

/// Scores as many columns of `logits` as `scores` holds, from `first`, which is a multiple of 8.
/// `truth` has the shape of `logits`.
void score_columns(const Matrix<float>& logits, const BitMatrix& truth, std::size_t first,
                   std::span<BinaryScores> scores);

}  // namespace oncoloom::compute
