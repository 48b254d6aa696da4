#pragma once

#include "cae/profiles.hpp"
#include "oncoloom/core/archive.hpp"

namespace oncoloom::cae {

/// All scaled features are about those of the panel times `coefficients`.
struct Model {
  Names features;
  Indices panel;
  Scaling scaling;
  Matrix<float> coefficients;

  [[nodiscard]] Archive stored() const;
  [[nodiscard]] static Model load(const Archive& archive);
};

}  // namespace oncoloom::cae
