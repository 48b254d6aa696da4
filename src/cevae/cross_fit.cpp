#include "cevae/cross_fit.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/regression.hpp"
#include "oncoloom/learn/split.hpp"

namespace oncoloom::cevae {
namespace {

constexpr std::size_t folds = 5;
/// Of a propensity model's log-likelihood: far below its sampling error.
constexpr double tolerance = 1e-3;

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

/// The few proxies that go with the treatment, or exclude it, far more than `model` explains by the
/// covariates. Shrinking their coefficients would pass part of their effects on to it, as from BRAF to NRAS
/// in the thyroid. The outcomes take no part in the choice, so it does not bias the tests.
Indices linked_proxies(const Indices& treatment, const Adjustment& adjustment, const learn::Design& design,
                       const std::vector<double>& model) {
  constexpr std::size_t most = 5;
  constexpr double threshold = 10.83;  // chi-squared at p = 0.001
  const std::size_t count = treatment.size();
  const std::size_t proxies = adjustment.proxies.cols();
  std::vector<double> observed(proxies);
  std::vector<double> expected(proxies);
  double carriers = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double propensity = learn::sigmoid(design.predict(i, model));
    carriers += treatment[i];
    for_each_one(adjustment.proxies.row(i), [&](Index j) {
      observed[j] += treatment[i];
      expected[j] += propensity;
    });
  }
  const Indices totals = adjustment.proxies.column_counts();
  std::vector<double> evidence(proxies);
  for (std::size_t j = 0; j < proxies; ++j) {
    evidence[j] =
        deviance(observed[j], expected[j], carriers) +
        deviance(totals[j] - observed[j], totals[j] - expected[j], static_cast<double>(count) - carriers);
  }
  return largest(evidence, most, indices_where(proxies, [&](Index j) { return evidence[j] > threshold; }));
}

}  // namespace

CrossFit cross_fit(const Indices& treatment, const Adjustment& adjustment, const Matrix<double>& outcomes,
                   Random random) {
  const std::size_t count = treatment.size();
  const auto n = static_cast<double>(count);
  const Indices fold_of = learn::assign_folds(treatment, folds, random);
  const learn::Design without_proxies =
      design_of(nullptr, {BitMatrix(count, 0), {}, adjustment.covariates}, {}, for_treatment);
  std::vector<double> propensity_model =
      learn::fit_logistic(without_proxies, all_indices(count), treatment, {}, tolerance);
  const Indices linked = linked_proxies(treatment, adjustment, without_proxies, propensity_model);
  const learn::Design treatment_design = design_of(nullptr, adjustment, linked, for_treatment);
  const learn::Design design = design_of(&treatment, adjustment, linked, for_outcome);
  CrossFit fit{std::vector<double>(count), std::vector<double>(count), outcomes};
  std::vector<double> inverse(count);
  for (Index fold = 0; fold < folds; ++fold) {
    const Indices training = indices_where(count, [&](Index i) { return fold_of[i] != fold; });
    const Indices held = indices_where(count, [&](Index i) { return fold_of[i] == fold; });
    propensity_model =
        learn::fit_logistic(treatment_design, training, treatment, std::move(propensity_model), tolerance);
    for (const Index i : held) {
      fit.propensities[i] = learn::sigmoid(treatment_design.predict(i, propensity_model));
      const double propensity = std::clamp(fit.propensities[i], min_propensity, 1 - min_propensity);
      inverse[i] = (treatment[i] != 0 ? 1 / propensity : -1 / (1 - propensity)) / n;
    }

    // The fold adds its share of the model's effect, plus inverse . (y - X b). The last row gathers what
    // multiplies b there, negated, and solving for it passes that on to the training samples' outcomes.
    const std::size_t last = outcomes.rows();
    Matrix<double> sides(last + 1, design.penalties().size());
    for (std::size_t k = 0; k < last; ++k) design.add_moments(training, outcomes.row(k), sides.row(k));
    design.add_moments(held, inverse, sides.row(last));
    sides(last, 1) -= static_cast<double>(held.size()) / n;
    const Matrix<double> models = learn::solve_ridge(design, training, std::move(sides));
    for (const Index i : training) fit.weights[i] -= design.predict(i, models.row(last));
    for (const Index i : held) fit.weights[i] += inverse[i];
    for (std::size_t k = 0; k < last; ++k) {
      for (const Index i : held) fit.residuals(k, i) -= design.predict(i, models.row(k));
    }
  }
  return fit;
}

}  // namespace oncoloom::cevae
