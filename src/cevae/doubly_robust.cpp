#include "oncoloom/cevae/doubly_robust.hpp"

#include <algorithm>
#include <cmath>

#include "cevae/cross_fit.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"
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

/// For each column of `block`, the sum over its rows of their weights times their values.
std::vector<double> weighted_sums(const std::vector<double>& weights, const Matrix<double>& block) {
  std::vector<double> sums(block.cols());
  for (std::size_t i = 0; i < block.rows(); ++i) compute::add_scaled(weights[i], block.row(i), sums);
  return sums;
}

/// Estimates a block of outcomes at a time, from what they share.
class Estimator {
 public:
  Estimator(const CrossFit& fit, bool tests)
      : fit_(fit),
        spread_(fit.weights),
        critical_(tests ? stats::t_critical(0.05, spread_.freedom) : not_available),
        even_(fit.weights.size(), 1 / static_cast<double>(fit.weights.size())) {
    for (const double weight : fit.weights) squared_.push_back(weight * weight);
  }

  [[nodiscard]] double freedom() const { return std::isnan(critical_) ? not_available : spread_.freedom; }

  /// `effects` are those of the block's outcomes, the first of which is `first` of all.
  void estimate(const Outcomes& outcomes, std::size_t first, std::span<Effect> effects) const {
    const Matrix<double>& block = outcomes.blocks[first / Outcomes::block_size];
    const auto n = static_cast<double>(block.rows());
    const std::vector<double> estimates = weighted_sums(fit_.weights, block);
    Matrix<double> residuals = fit_.residuals(block);
    const std::vector<double> means = weighted_sums(even_, residuals);
    for (double& residual : residuals.flat()) residual *= residual;
    const std::vector<double> mean_squares = weighted_sums(even_, residuals);
    const std::vector<double> sandwiches = weighted_sums(squared_, residuals);
    for (std::size_t k = 0; k < effects.size(); ++k) {
      const double unit = outcomes.units[first + k];
      Effect& effect = effects[k];
      effect.effect = unit * estimates[k];
      effect.residual_sd =
          unit * std::sqrt(std::max(0.0, mean_squares[k] - means[k] * means[k]) * n / (n - 1));
      if (std::isnan(critical_)) continue;
      // Where the model fits exactly, as when the outcome is also a covariate, rounding must not pass for an
      // effect.
      const double se =
          std::max(standard_error(sandwiches[k], mean_squares[k]), 1e-6 * outcomes.sds[first + k]);
      effect.se = unit * se;
      effect.ci_low = effect.effect - critical_ * effect.se;
      effect.ci_high = effect.effect + critical_ * effect.se;
      effect.p = stats::t_two_sided(estimates[k] / se, spread_.freedom);
    }
  }

 private:
  [[nodiscard]] double standard_error(double sandwich, double mean_square) const {
    const double pooled = spread_.squares * mean_square;
    return std::sqrt(std::max(std::pow(sandwich, spread_.trust) * std::pow(pooled, 1 - spread_.trust),
                              least_share * pooled));
  }

  const CrossFit& fit_;
  Spread spread_;
  double critical_;  ///< NaN if no test is made.
  std::vector<double> even_;
  std::vector<double> squared_;
};

void find_differences(const Indices& treatment, std::size_t carriers, const Outcomes& outcomes,
                      std::span<Effect> effects) {
  if (carriers == 0 || carriers == treatment.size()) return;
  std::vector<double> weights;
  for (const Index arm : treatment) {
    weights.push_back(arm != 0 ? 1 / static_cast<double>(carriers)
                               : -1 / static_cast<double>(treatment.size() - carriers));
  }
  std::vector<double> sums;
  for (std::size_t k = 0; k < effects.size(); ++k) {
    if (k % Outcomes::block_size == 0)
      sums = weighted_sums(weights, outcomes.blocks[k / Outcomes::block_size]);
    effects[k].difference = outcomes.units[k] * sums[k % Outcomes::block_size];
  }
}

}  // namespace

Outcomes::Outcomes(const Matrix<double>& values) {
  for (std::size_t k = 0; k < values.rows(); ++k) {
    if (k % block_size == 0) {
      blocks.emplace_back(values.cols(), compute::padded_abreast(std::min(block_size, values.rows() - k)));
    }
    const double unit = units.emplace_back(stats::magnitude(values.row(k)));
    const double centre = stats::mean(values.row(k)) / unit;
    sds.push_back(stats::standard_deviation(values.row(k)) / unit);
    for (std::size_t i = 0; i < values.cols(); ++i)
      blocks.back()(i, k % block_size) = values(k, i) / unit - centre;
  }
}

Effects doubly_robust(const Indices& treatment, const Adjustment& adjustment, const Outcomes& outcomes,
                      Random random) {
  const auto carriers = static_cast<std::size_t>(std::ranges::count(treatment, 1U));
  const std::size_t others = treatment.size() - carriers;
  Effects result{{carriers}, std::vector<Effect>(outcomes.units.size())};
  Balance& balance = result.balance;
  if (others < min_arm) balance.support = Support::few_non_carriers;
  if (carriers < min_arm) balance.support = Support::few_carriers;
  find_differences(treatment, carriers, outcomes, result.by_outcome);
  if (std::min(carriers, others) < min_fitted_arm) return result;

  const CrossFit fit(treatment, adjustment, random);
  describe(treatment, fit, balance);
  const Estimator estimator(fit, balance.support == Support::ok);
  balance.freedom = estimator.freedom();
  parallel_blocks(result.by_outcome.size(), Outcomes::block_size, [&](std::size_t first, std::size_t count) {
    estimator.estimate(outcomes, first, std::span(result.by_outcome).subspan(first, count));
  });
  return result;
}

}  // namespace oncoloom::cevae
