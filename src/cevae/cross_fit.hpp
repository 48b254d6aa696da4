#pragma once

#include <array>
#include <vector>

#include "oncoloom/cevae/doubly_robust.hpp"
#include "oncoloom/learn/regression.hpp"

namespace oncoloom::cevae {

inline constexpr double min_propensity = 0.02;

/// The models of five folds, as far as they depend on no outcome.
class CrossFit {
 public:
  static constexpr std::size_t folds = 5;

  /// Each arm must have two samples.
  CrossFit(const Indices& treatment, const Adjustment& adjustment, Random random);

  /// Of a block of Outcomes, from models that never saw the sample.
  [[nodiscard]] Matrix<double> residuals(const Matrix<double>& outcomes) const;

  std::vector<double> propensities;  ///< Not clipped.
  /// The AIPW estimate for any outcome is the sum of these times its values. They count each sample's part
  /// in the other folds' outcome models too, which the usual influence function leaves out.
  std::vector<double> weights;

 private:
  /// Returns the linked proxies.
  Indices fit_propensities(const Indices& treatment, const Adjustment& adjustment);
  void find_weights(const Indices& treatment);

  Indices fold_of_;
  std::array<Indices, folds> held_;
  learn::Design design_;              ///< Of the outcome.
  learn::NormalEquations equations_;  ///< A lane for each fold.
};

}  // namespace oncoloom::cevae
