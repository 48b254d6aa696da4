#pragma once

#include <array>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::cevae {

/// What an effect is adjusted for. Each has a row for every sample.
struct Adjustment {
  BitMatrix proxies;            ///< Such as other genes' mutations. Their coefficients are shrunk.
  Matrix<double> real_proxies;  ///< Standardised, and shrunk likewise.
  Matrix<double> covariates;    ///< Burden and the user's covariates, whose coefficients are not.
};

/// Outcomes as the estimator reads them, which serve any number of treatments.
struct Outcomes {
  static constexpr std::size_t block_size = 32;

  /// From outcomes x samples.
  Outcomes(const Matrix<double>& values);

  /// Each is samples x up to block_size outcomes, padded with zeros to the width that the kernels need.
  /// They are centred, or the intercept's tiny penalty would matter for outcomes far from zero.
  std::vector<Matrix<double>> blocks;
  std::vector<double> units;  ///< What each was divided by, so that no square overflows or vanishes.
  std::vector<double> sds;    ///< In those units.
};

/// With fewer samples in an arm, or less overlap, no test is made.
inline constexpr std::size_t min_arm = 10;
inline constexpr double min_overlap = 0.2;
/// With fewer in an arm, nothing is fitted.
inline constexpr std::size_t min_fitted_arm = 2;

enum class Support : unsigned char { ok, few_carriers, few_non_carriers, poor_overlap };

/// How well the treated and the untreated can be compared. No outcome has a part in it.
struct Balance {
  std::size_t carriers = 0;
  Support support = Support::ok;
  /// Each from models that never saw the sample. Empty if an arm has fewer than two.
  std::vector<double> propensities;
  double clipped = not_available;  ///< The share of them outside [0.02, 0.98].
  /// The share of carriers with a propensity below the mutation rate, plus that of the others above it:
  /// about one if the arms are alike, and zero if the adjustment tells them apart.
  double overlap = not_available;
  /// Kish's effective size of the untreated and of the treated, given their weights in the estimate.
  std::array<double, 2> effective{not_available, not_available};
  double freedom = not_available;  ///< Of the t distribution.
};

struct Effect {
  double difference = not_available;  ///< Of the two arms' means, unadjusted.
  double effect = not_available;
  double se = not_available;
  double ci_low = not_available;
  double ci_high = not_available;
  double p = not_available;
  double residual_sd = not_available;  ///< Of the outcome model, on samples that it never saw.
};

struct Effects {
  Balance balance;
  std::vector<Effect> by_outcome;
};

/// The cross-fitted AIPW estimate for each of `outcomes`: five folds, a ridge
/// logistic propensity and a ridge outcome model.
///
/// The estimate is a weighted sum of the outcomes, so its variance follows from those weights and the
/// residuals. That sandwich is erratic when few samples carry the weight, so it is drawn towards the
/// variance that equal errors would give, and the more so the fewer they are.
[[nodiscard]] Effects doubly_robust(const Indices& treatment, const Adjustment& adjustment,
                                    const Outcomes& outcomes, Random random);

}  // namespace oncoloom::cevae
