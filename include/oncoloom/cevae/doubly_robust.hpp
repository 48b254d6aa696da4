#pragma once

#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::cevae {

/// What an effect is adjusted for.
struct Adjustment {
  BitMatrix proxies;          ///< Other genes' mutations, whose coefficients are shrunk.
  Matrix<double> covariates;  ///< Burden and the user's covariates, whose coefficients are not.
};

struct Effect {
  double difference = not_available;  ///< Of the two arms' means, unadjusted.
  double effect = not_available;
  double se = not_available;
  double ci_low = not_available;
  double ci_high = not_available;
  double p = not_available;
  double clipped = not_available;  ///< The share of propensities outside [0.02, 0.98].
};

/// With fewer samples in an arm, normal-theory tests reject far too often, so none is made.
inline constexpr std::size_t min_arm = 10;

/// The cross-fitted AIPW estimate for each row of `outcomes` (outcomes x samples): five folds, a ridge
/// logistic propensity and a ridge outcome model.
///
/// The error is the larger of the influence function's and the one that the residuals and weights imply,
/// and t has the smaller arm's degrees of freedom. The first alone is too small for rare genes.
[[nodiscard]] std::vector<Effect> doubly_robust(const Indices& treatment, const Adjustment& adjustment,
                                                const Matrix<double>& outcomes, Random random);

}  // namespace oncoloom::cevae
