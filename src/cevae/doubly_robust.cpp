#include "oncoloom/cevae/doubly_robust.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "oncoloom/learn/regression.hpp"
#include "oncoloom/learn/split.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

constexpr std::size_t folds = 5;
constexpr double propensity_penalty = 10;
constexpr double outcome_penalty = 100;
constexpr double min_propensity = 0.02;

/// Columns: the intercept, the treatment if it is given, the covariates and the proxies.
learn::Design design_of(const Indices* treatment, const Adjustment& adjustment, double penalty) {
  const std::size_t first_covariate = treatment != nullptr ? 2 : 1;
  const std::size_t first_proxy = first_covariate + adjustment.covariates.cols();
  std::vector<double> penalties(first_proxy, learn::negligible_penalty);
  penalties.resize(first_proxy + adjustment.proxies.cols(), penalty);
  learn::Design design(std::move(penalties));
  for (std::size_t i = 0; i < adjustment.proxies.rows(); ++i) {
    design.add(0, 1);
    if (treatment != nullptr) design.add(1, (*treatment)[i]);
    for (std::size_t j = 0; j < adjustment.covariates.cols(); ++j) {
      design.add(first_covariate + j, adjustment.covariates(i, j));
    }
    for_each_one(adjustment.proxies.row(i), [&](Index j) { design.add(first_proxy + j, 1); });
    design.end_row();
  }
  return design;
}

/// Each sample's values from models that never saw it.
struct CrossFit {
  std::vector<double> weights;  ///< One over the probability of the sample's own arm.
  Matrix<double> contrasts;     ///< outcomes x samples: the outcome model's effect.
  Matrix<double> residuals;
  double clipped = 0;
};

CrossFit cross_fit(const Indices& treatment, const Adjustment& adjustment, const Matrix<double>& outcomes,
                   Random random) {
  const std::size_t count = treatment.size();
  const Indices fold_of = learn::assign_folds(treatment, folds, random);
  const learn::Design for_propensity = design_of(nullptr, adjustment, propensity_penalty);
  const learn::Design for_outcome = design_of(&treatment, adjustment, outcome_penalty);
  CrossFit fit{std::vector<double>(count), Matrix<double>(outcomes.rows(), count),
               Matrix<double>(outcomes.rows(), count)};
  std::vector<double> propensity_model;
  for (Index fold = 0; fold < folds; ++fold) {
    const Indices training = indices_where(count, [&](Index i) { return fold_of[i] != fold; });
    propensity_model = learn::fit_logistic(for_propensity, training, treatment, std::move(propensity_model));
    const Matrix<double> outcome_models = learn::fit_ridge(for_outcome, training, outcomes);
    for (const Index i : indices_where(count, [&](Index row) { return fold_of[row] == fold; })) {
      const double raw = learn::sigmoid(for_propensity.predict(i, propensity_model));
      const double propensity = std::clamp(raw, min_propensity, 1 - min_propensity);
      fit.clipped += propensity == raw ? 0 : 1;
      fit.weights[i] = 1 / (treatment[i] != 0 ? propensity : 1 - propensity);
      for (std::size_t k = 0; k < outcomes.rows(); ++k) {
        fit.contrasts(k, i) = outcome_models(k, 1);
        fit.residuals(k, i) = outcomes(k, i) - for_outcome.predict(i, outcome_models.row(k));
      }
    }
  }
  fit.clipped /= static_cast<double>(count);
  return fit;
}

}  // namespace

std::vector<Effect> doubly_robust(const Indices& treatment, const Adjustment& adjustment,
                                  const Matrix<double>& outcomes, Random random) {
  const std::size_t count = treatment.size();
  const auto carriers = static_cast<std::size_t>(std::ranges::count(treatment, 1U));
  const std::size_t smaller_arm = std::min(carriers, count - carriers);
  std::vector<Effect> effects(outcomes.rows());
  for (std::size_t k = 0; k < effects.size(); ++k) {
    std::array<std::vector<double>, 2> arms;
    for (std::size_t i = 0; i < count; ++i) arms[treatment[i]].push_back(outcomes(k, i));
    effects[k].difference = stats::mean(arms[1]) - stats::mean(arms[0]);
  }
  if (smaller_arm < 2) return effects;  // some fold would train without an arm

  const CrossFit fit = cross_fit(treatment, adjustment, outcomes, random);
  const auto n = static_cast<double>(count);
  double squared_weights = 0;
  for (const double weight : fit.weights) squared_weights += weight * weight;
  for (std::size_t k = 0; k < effects.size(); ++k) {
    std::vector<double> influence(count);
    for (std::size_t i = 0; i < count; ++i) {
      influence[i] =
          fit.contrasts(k, i) + (treatment[i] != 0 ? 1 : -1) * fit.weights[i] * fit.residuals(k, i);
    }
    Effect& effect = effects[k];
    effect.effect = stats::mean(influence);
    effect.clipped = fit.clipped;
    if (smaller_arm < min_arm) continue;
    effect.se = std::max(stats::standard_deviation(influence) / std::sqrt(n),
                         stats::standard_deviation(fit.residuals.row(k)) * std::sqrt(squared_weights) / n);
    const auto freedom = static_cast<double>(smaller_arm - 1);
    const double margin = stats::t_critical(0.05, freedom) * effect.se;
    effect.ci_low = effect.effect - margin;
    effect.ci_high = effect.effect + margin;
    effect.p = stats::t_two_sided(effect.effect / effect.se, freedom);
  }
  return effects;
}

}  // namespace oncoloom::cevae
