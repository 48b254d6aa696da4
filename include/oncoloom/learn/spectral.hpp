#pragma once

#include <functional>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::learn {

/// A symmetric positive semi-definite matrix, as its product with a vector (1 x size).
using SymmetricOperator = std::function<Matrix<double>(const Matrix<double>&)>;

struct LanczosOptions {
  std::size_t rank = 2;
  double tolerance = 1e-10;  ///< Of a residual, relative to the largest eigenvalue.
  std::size_t max_steps = 300;
};

/// The eigenvectors of the largest eigenvalues (rank x size), by Lanczos's method. Those past `size` are
/// zero.
[[nodiscard]] Matrix<double> leading_eigenvectors(const SymmetricOperator& apply, std::size_t size,
                                                  const LanczosOptions& options);

/// The rows of `centred` in an orthonormal basis of nearly their leading `rank` principal components,
/// by randomised subspace iteration.
[[nodiscard]] Matrix<float> principal_subspace_scores(const Matrix<float>& centred, std::size_t rank,
                                                      Random random);

}  // namespace oncoloom::learn
