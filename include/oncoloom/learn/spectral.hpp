#pragma once

#include <functional>

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::learn {

/// A symmetric positive semi-definite matrix, as its product with a vector (1 x size).
using SymmetricOperator = std::function<Matrix<double>(const Matrix<double>&)>;

struct LanczosOptions {
  std::size_t rank = 2;
  /// Of a residual, relative to the largest eigenvalue. Zero takes every step, and so misses no repeated one.
  double tolerance = 1e-10;
  std::size_t max_steps = 300;
};

/// The eigenvectors of the largest eigenvalues (rank x size), by Lanczos's method. Those past `size` are
/// zero.
[[nodiscard]] Matrix<double> leading_eigenvectors(const SymmetricOperator& apply, std::size_t size,
                                                  const LanczosOptions& options);

/// An orthonormal basis (features x rank) of nearly the leading principal components of `centred`,
/// by randomised subspace iteration. `rank` must not exceed either of its sizes.
[[nodiscard]] compute::Tensor principal_subspace(compute::View centred, std::size_t rank, Random random);

}  // namespace oncoloom::learn
