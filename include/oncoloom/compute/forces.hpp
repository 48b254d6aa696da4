#pragma once

#include <span>

#include "oncoloom/core/matrix.hpp"

/// t-SNE's sums over the points of a plane (2 x points), with the kernel q = 1 / (1 + squared distance).
namespace oncoloom::compute {

struct Force {
  float x = 0;
  float y = 0;
  float kernel = 0;  ///< The sum of q.
};

/// Over all other points, the sum of q^2 times the offset from them.
[[nodiscard]] Force repulsion(const Matrix<float>& points, std::size_t point);

/// Over `others`, the sum of weight q times the offset from them.
[[nodiscard]] Force attraction(const Matrix<float>& points, std::size_t point, std::span<const Index> others,
                               std::span<const float> weights);

}  // namespace oncoloom::compute
