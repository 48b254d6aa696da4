#pragma once

#include <array>
#include <span>

#include "oncoloom/core/matrix.hpp"

/// t-SNE's sums over the points of a plane (2 x points), with the kernel q = 1 / (1 + squared distance).
namespace oncoloom::compute {

/// A point, or several at their centre.
struct Mass {
  float x = 0;
  float y = 0;
  float count = 0;
};

/// Points that are repelled together.
struct Repelled {
  static constexpr std::size_t size = 32;
  using Floats = std::array<float, size>;

  Floats x{}, y{};
  Floats push_x{}, push_y{};  ///< The sum of count q^2 times the offset from a mass.
  Floats kernel{};            ///< The sum of count q.
};
void repel(std::span<const Mass> masses, Repelled& points);

/// Over `others`, the sum of weight q times the offset from them. Their number is a multiple of this.
inline constexpr std::size_t attracting_together = 16;
[[nodiscard]] std::array<float, 2> attraction(const Matrix<float>& points, std::size_t point,
                                              std::span<const Index> others, std::span<const float> weights);

}  // namespace oncoloom::compute
