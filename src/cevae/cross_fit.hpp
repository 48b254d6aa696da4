#pragma once

#include <vector>

#include "oncoloom/cevae/doubly_robust.hpp"

namespace oncoloom::cevae {

inline constexpr double min_propensity = 0.02;

struct CrossFit {
  std::vector<double> propensities;  ///< Not clipped.
  /// The AIPW estimate for any outcome is the sum of these times its values. They count each sample's part
  /// in the other folds' outcome models too, which the usual influence function leaves out.
  std::vector<double> weights;
  Matrix<double> residuals;  ///< Outcomes x samples, from models that never saw the sample.
};

/// Each arm must have two samples.
[[nodiscard]] CrossFit cross_fit(const Indices& treatment, const Adjustment& adjustment,
                                 const Matrix<double>& outcomes, Random random);

}  // namespace oncoloom::cevae
