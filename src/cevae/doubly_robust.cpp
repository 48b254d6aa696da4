#include "oncoloom/cevae/doubly_robust.hpp"

#include <algorithm>
#include <cmath>

#include "cevae/cross_fit.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

/// The degrees of freedom that the equal-error variance counts for, beside the sandwich's own.
constexpr double prior_freedom = 4;
/// Of that variance. A few carriers can all miss a skewed outcome's tail, or all lack a 0/1 one, by chance.
constexpr double least_share = 0.3;

/// What the weights alone say about the estimate's variance.
struct Spread {
  double squares = 0;
  /// The sandwich's share in the log variance.
  double trust = 0;
  double freedom = 0;

  explicit Spread(const std::vector<double>& weights) {
    double fourth_powers = 0;
    for (const double weight : weights) {
      squares += weight * weight;
      fourth_powers += weight * weight * weight * weight;
    }
    const double own_freedom = squares * squares / fourth_powers;  // Satterthwaite's
    trust = own_freedom / (own_freedom + prior_freedom);
    freedom = std::min(own_freedom / (trust * trust), static_cast<double>(weights.size()) - 2);
  }
};

void describe(const Indices& treatment, const CrossFit& fit, Balance& balance) {
  const auto n = static_cast<double>(treatment.size());
  const double rate = static_cast<double>(balance.carriers) / n;
  std::array<double, 2> strays{};
  std::array<double, 2> sums{};
  std::array<double, 2> squares{};
  double clipped = 0;
  for (std::size_t i = 0; i < treatment.size(); ++i) {
    const double propensity = fit.propensities[i];
    clipped += std::min(propensity, 1 - propensity) < min_propensity ? 1 : 0;
    strays[treatment[i]] += (propensity > rate) == (treatment[i] == 0) ? 1 : 0;
    sums[treatment[i]] += fit.weights[i];
    squares[treatment[i]] += fit.weights[i] * fit.weights[i];
  }
  balance.propensities = fit.propensities;
  balance.clipped = clipped / n;
  balance.overlap = std::min(1.0, (strays[0] / (1 - rate) + strays[1] / rate) / n);
  for (const std::size_t m : {0U, 1U}) balance.effective[m] = sums[m] * sums[m] / squares[m];
  if (balance.support == Support::ok && balance.overlap < min_overlap)
    balance.support = Support::poor_overlap;
}

double standard_error(const std::vector<double>& weights, const Spread& spread,
                      std::span<const double> residuals) {
  double sandwich = 0;
  double squares = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    sandwich += weights[i] * weights[i] * residuals[i] * residuals[i];
    squares += residuals[i] * residuals[i];
  }
  const double pooled = spread.squares * squares / static_cast<double>(weights.size());
  return std::sqrt(
      std::max(std::pow(sandwich, spread.trust) * std::pow(pooled, 1 - spread.trust), least_share * pooled));
}

double difference(const Indices& treatment, std::span<const double> outcome) {
  std::array<std::vector<double>, 2> arms;
  for (std::size_t i = 0; i < outcome.size(); ++i) arms[treatment[i]].push_back(outcome[i]);
  return stats::mean(arms[1]) - stats::mean(arms[0]);
}

}  // namespace

Effects doubly_robust(const Indices& treatment, const Adjustment& adjustment, const Matrix<double>& outcomes,
                      Random random) {
  const auto carriers = static_cast<std::size_t>(std::ranges::count(treatment, 1U));
  const std::size_t others = treatment.size() - carriers;
  Effects result{{carriers}, std::vector<Effect>(outcomes.rows())};
  Balance& balance = result.balance;
  if (others < min_arm) balance.support = Support::few_non_carriers;
  if (carriers < min_arm) balance.support = Support::few_carriers;
  // Centred, or the intercept's tiny penalty would matter for outcomes far from zero.
  Matrix<double> centred = outcomes;
  for (std::size_t k = 0; k < outcomes.rows(); ++k) {
    const double mean = stats::mean(outcomes.row(k));
    for (double& value : centred.row(k)) value -= mean;
    result.by_outcome[k].difference = difference(treatment, centred.row(k));
  }
  if (std::min(carriers, others) < 2) return result;

  const CrossFit fit = cross_fit(treatment, adjustment, centred, random);
  describe(treatment, fit, balance);
  const Spread spread(fit.weights);
  const double critical = stats::t_critical(0.05, spread.freedom);
  if (balance.support == Support::ok) balance.freedom = spread.freedom;
  for (std::size_t k = 0; k < outcomes.rows(); ++k) {
    Effect& effect = result.by_outcome[k];
    effect.residual_sd = stats::standard_deviation(fit.residuals.row(k));
    effect.effect = 0;
    for (std::size_t i = 0; i < treatment.size(); ++i) effect.effect += fit.weights[i] * centred(k, i);
    if (balance.support != Support::ok) continue;
    // Where the model fits exactly, as when the outcome is also a covariate, rounding must not pass for an
    // effect.
    effect.se = std::max(standard_error(fit.weights, spread, fit.residuals.row(k)),
                         1e-6 * stats::standard_deviation(centred.row(k)));
    effect.ci_low = effect.effect - critical * effect.se;
    effect.ci_high = effect.effect + critical * effect.se;
    effect.p = stats::t_two_sided(effect.effect / effect.se, spread.freedom);
  }
  return result;
}

}  // namespace oncoloom::cevae
