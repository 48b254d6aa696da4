#include "cevae/cross_fit.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/split.hpp"

namespace oncoloom::cevae {
namespace {

using learn::abreast;
constexpr compute::Lanes every_fold = (1U << CrossFit::folds) - 1;
/// Of a propensity model's log-likelihood: far below its sampling error.
constexpr double tolerance = 1e-6;

struct Penalties {
  double covariate;
  double linked_proxy;
  /// Times the number of proxies, so that their expected joint effect is the same for few as for many.
  double other_proxy;
};
/// A little on the covariates keeps a category without carriers from a propensity of zero.
constexpr Penalties for_treatment{0.25, 1, 0.05};
constexpr Penalties for_outcome{learn::negligible_penalty, 0.01, 0.5};

/// Columns: the intercept, the treatment if it is given, the covariates, the real proxies and the others.
learn::Design design_of(const Indices* treatment, const Adjustment& adjustment, const Indices& linked,
                        const Penalties& penalty) {
  const auto& [proxies, real_proxies, covariates] = adjustment;
  const std::size_t first_covariate = treatment != nullptr ? 2 : 1;
  const std::size_t first_real = first_covariate + covariates.cols();
  const std::size_t first_bit = first_real + real_proxies.cols();
  std::vector<double> penalties(first_covariate, learn::negligible_penalty);
  penalties.resize(first_real, penalty.covariate);
  penalties.resize(first_bit + proxies.cols(),
                   penalty.other_proxy * static_cast<double>(real_proxies.cols() + proxies.cols()));
  for (const Index j : linked)
    penalties[first_bit + j] = std::min(penalties[first_bit + j], penalty.linked_proxy);

  learn::Design design(std::move(penalties));
  std::size_t entries = proxies.rows() * first_bit;
  for (std::size_t i = 0; i < proxies.rows(); ++i) entries += compute::count_ones(proxies.row(i));
  design.reserve(entries);
  for (std::size_t i = 0; i < proxies.rows(); ++i) {
    design.add(0, 1);
    if (treatment != nullptr) design.add(1, (*treatment)[i]);
    for (std::size_t j = 0; j < covariates.cols(); ++j) design.add(first_covariate + j, covariates(i, j));
    for (std::size_t j = 0; j < real_proxies.cols(); ++j) design.add(first_real + j, real_proxies(i, j));
    for_each_one(proxies.row(i), [&](Index j) { design.add(first_bit + j, 1); });
    design.end_row();
  }
  return design;
}

/// The G statistic of `observed` successes in `trials`.
double deviance(double observed, double expected, double trials) {
  const auto term = [](double count, double mean) {
    return count > 0 ? count * std::log(count / std::max(mean, 1e-9)) : 0;
  };
  return 2 * (term(observed, expected) + term(trials - observed, trials - expected));
}

/// The few proxies that go with the treatment, or exclude it, far more than the covariates' `logits`
/// explain. Shrinking their coefficients would pass part of their effects on to it, as from BRAF to NRAS
/// in the thyroid. The outcomes take no part in the choice, so it does not bias the tests.
Indices linked_proxies(const Indices& treatment, const Adjustment& adjustment,
                       const std::vector<double>& logits) {
  constexpr std::size_t most = 5;
  constexpr double threshold = 10.83;  // chi-squared at p = 0.001
  const std::size_t count = treatment.size();
  const std::size_t proxies = adjustment.proxies.cols();
  std::vector<double> observed(proxies);
  std::vector<double> expected(proxies);
  std::vector<double> totals(proxies);
  double carriers = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double propensity = learn::sigmoid(logits[i]);
    carriers += treatment[i];
    for_each_one(adjustment.proxies.row(i), [&](Index j) {
      ++totals[j];
      observed[j] += treatment[i];
      expected[j] += propensity;
    });
  }
  std::vector<double> evidence(proxies);
  for (std::size_t j = 0; j < proxies; ++j) {
    evidence[j] =
        deviance(observed[j], expected[j], carriers) +
        deviance(totals[j] - observed[j], totals[j] - expected[j], static_cast<double>(count) - carriers);
  }
  return largest(evidence, most, indices_where(proxies, [&](Index j) { return evidence[j] > threshold; }));
}

}  // namespace

CrossFit::CrossFit(const Indices& treatment, const Adjustment& adjustment, Random random)
    : fold_of_(learn::assign_folds(treatment, folds, random)), design_(std::vector<double>()) {
  for (Index i = 0; i < fold_of_.size(); ++i) held_[fold_of_[i]].push_back(i);
  design_ = design_of(&treatment, adjustment, fit_propensities(treatment, adjustment), for_outcome);
  Matrix<double> trains(treatment.size(), abreast);
  for (std::size_t i = 0; i < trains.rows(); ++i) {
    for (Index fold = 0; fold < folds; ++fold) trains(i, fold) = fold != fold_of_[i] ? 1 : 0;
  }
  equations_ = learn::NormalEquations(design_, trains);
  find_weights(treatment);
}

Indices CrossFit::fit_propensities(const Indices& treatment, const Adjustment& adjustment) {
  const std::size_t count = treatment.size();
  compute::BinaryOutcomes arms{std::vector(count, every_fold)};
  for (const Index arm : treatment) arms.ones.push_back(arm != 0 ? every_fold : 0);
  const learn::Design without_proxies =
      design_of(nullptr, {BitMatrix(count, 0), {}, adjustment.covariates}, {}, for_treatment);
  const Matrix<double> start = learn::fit_logistic(without_proxies, arms, {}, tolerance);
  Indices linked = linked_proxies(treatment, adjustment, without_proxies.predict(start).column(0));

  for (std::size_t i = 0; i < count; ++i) arms.used[i] ^= 1U << fold_of_[i];
  const learn::Design design = design_of(nullptr, adjustment, linked, for_treatment);
  const Matrix<double> logits = design.predict(learn::fit_logistic(design, arms, start, tolerance));
  for (std::size_t i = 0; i < count; ++i) propensities.push_back(learn::sigmoid(logits(i, fold_of_[i])));
  return linked;
}

// A fold adds its share of the model's effect, plus inverse . (y - X b) over its own samples. Its side
// gathers what multiplies b there, negated, and solving for that passes it on to the training samples'
// outcomes.
void CrossFit::find_weights(const Indices& treatment) {
  const std::size_t count = treatment.size();
  const auto n = static_cast<double>(count);
  Matrix<double> inverses(count, abreast);
  for (std::size_t i = 0; i < count; ++i) {
    const double propensity = std::clamp(propensities[i], min_propensity, 1 - min_propensity);
    weights.push_back((treatment[i] != 0 ? 1 / propensity : -1 / (1 - propensity)) / n);
    inverses(i, fold_of_[i]) = weights[i];
  }
  Matrix<double> sides(design_.cols(), abreast);
  compute::add_moments(design_, all_indices(count), inverses, sides);
  for (Index fold = 0; fold < folds; ++fold) sides(1, fold) -= static_cast<double>(held_[fold].size()) / n;
  equations_.solve_each(sides);
  const Matrix<double> passed = design_.predict(sides);
  for (std::size_t i = 0; i < count; ++i) {
    for (Index fold = 0; fold < folds; ++fold) weights[i] -= fold != fold_of_[i] ? passed(i, fold) : 0;
  }
}

Matrix<double> CrossFit::residuals(const Matrix<double>& outcomes) const {
  std::array<Matrix<double>, folds> models;
  Matrix<double> moments(design_.cols(), outcomes.cols());
  for (Index fold = 0; fold < folds; ++fold) {
    models[fold] = Matrix<double>(moments.rows(), moments.cols());
    compute::add_moments(design_, held_[fold], outcomes, models[fold]);
    compute::add_scaled(1, models[fold].flat(), moments.flat());
  }
  // A fold's own moments less those of all give its model negated, whose predictions are then added.
  Matrix<double> residuals(outcomes.rows(), outcomes.cols());
  for (Index fold = 0; fold < folds; ++fold) {
    compute::add_scaled(-1, moments.flat(), models[fold].flat());
    equations_.solve_all(fold, models[fold]);
    compute::multiply_rows(design_, held_[fold], models[fold], residuals);
  }
  compute::add_scaled(1, outcomes.flat(), residuals.flat());
  return residuals;
}

}  // namespace oncoloom::cevae
