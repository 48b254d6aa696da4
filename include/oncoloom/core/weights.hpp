#pragma once

#include <algorithm>
#include <cmath>

#include "oncoloom/core/archive.hpp"

namespace oncoloom {

/// Throws InputError unless every float of a model is finite. Its doubles are statistics, and may be missing.
inline void require_finite_weights(const Archive& model) {
  for (const auto& [name, array] : model.arrays) {
    const auto* weights = std::get_if<Matrix<float>>(&array);
    if (weights == nullptr) continue;
    if (!std::ranges::all_of(weights->flat(), [](float weight) { return std::isfinite(weight); }))
      model.reject(name);
  }
}

}  // namespace oncoloom
