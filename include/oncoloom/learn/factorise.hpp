#pragma once

#include <span>

#include "oncoloom/core/matrix.hpp"

/// Rank-2 embeddings of a symmetric matrix in which row and column i each stand for counts[i] identical
/// ones. The results (2 x rows) are those of the matrix written out in full.
namespace oncoloom::learn {

/// The first two principal component scores, with the columns centred.
[[nodiscard]] Matrix<double> pca_scores(const Matrix<float>& symmetric, std::span<const double> counts);

/// W of the non-negative factorisation W H under squared loss, by coordinate descent from an NNDSVDa
/// start, with scikit-learn's stopping rule (200 iterations, tolerance 1e-4).
[[nodiscard]] Matrix<double> nmf_scores(const Matrix<float>& symmetric, std::span<const double> counts);

}  // namespace oncoloom::learn
