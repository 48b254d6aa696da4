#include "oncoloom/learn/cox.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <limits>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/stats/centring.hpp"
#include "oncoloom/stats/risk_sums.hpp"

namespace oncoloom::learn {
namespace {

using stats::RiskSets;
using Vector = Eigen::VectorXd;
using Variables = std::vector<std::span<const double>>;

/// Adds sign x the sum over i of (roots[i] x_i)(roots[i] x_i)' to the lower triangle.
void add_products(const Variables& x, const Vector& roots, double sign, Eigen::MatrixXd& sums) {
  constexpr std::size_t chunk = 512;  // of subjects, which then stay in the cache
  constexpr std::size_t band = 4;
  const std::size_t size = x.size();
  const auto count = static_cast<std::size_t>(roots.size());
  std::vector<double> scaled(size * std::min(chunk, count));
  std::vector<double> products(size * band);
  for (std::size_t first = 0; first < count; first += chunk) {
    const std::size_t length = std::min(chunk, count - first);
    for (std::size_t j = 0; j < size; ++j) {
      for (std::size_t i = 0; i < length; ++i) scaled[j * length + i] = roots[first + i] * x[j][first + i];
    }
    for (std::size_t top = 0; top < size; top += band) {
      const std::size_t end = std::min(size, top + band);
      const auto above = std::span(scaled).first(end * length);
      compute::dot_rows(above, above.subspan(top * length), length, products);
      for (std::size_t j = top; j < end; ++j) {
        for (std::size_t k = 0; k <= j; ++k) sums(j, k) += sign * products[(j - top) * end + k];
      }
    }
  }
}

/// Newton's method on the partial likelihood.
class Model {
 public:
  Model(const RiskSets& sets, Variables x, std::span<const double> start)
      : sets_(sets), x_(std::move(x)), at_(evaluate(Vector::Map(start.data(), std::ssize(start)))) {}

  void maximise() {
    for (int iteration = 0; iteration < 60; ++iteration) {
      Vector step = at_.step;
      const double expected_gain = at_.expected_gain;
      Point next = evaluate(at_.beta + step);
      for (int halving = 0; halving < 12 && !is_no_worse(next); ++halving) {
        next = evaluate(at_.beta + (step /= 4));
      }
      if (!is_no_worse(next)) return;
      at_ = std::move(next);
      if (expected_gain < 1e-8) return;
    }
  }

  [[nodiscard]] const Vector& coefficients() const { return at_.beta; }
  [[nodiscard]] double log_likelihood() const { return at_.log_likelihood; }
  /// These are of the first variable.
  [[nodiscard]] double variance() const { return at_.variance; }
  [[nodiscard]] bool is_flat() const { return at_.variance <= 0 || at_.variance * events() > 1e9; }
  /// Where the likelihood has no maximum, it flattens while Newton's steps stay as long as ever.
  [[nodiscard]] bool has_settled() const {
    return std::abs(at_.step[0]) <= 1e-4 * std::max(1.0, std::abs(at_.beta[0]));
  }

 private:
  struct Point {
    Vector beta;
    double log_likelihood = 0;
    Vector step;  ///< Newton's.
    double expected_gain = 0;
    double variance = 0;
  };

  [[nodiscard]] double events() const { return static_cast<double>(sets_.events.size()); }

  [[nodiscard]] bool is_no_worse(const Point& next) const {
    return std::isfinite(next.log_likelihood + next.expected_gain) &&
           next.log_likelihood >= at_.log_likelihood - 1e-11 * (100 + events());
  }

  /// Sets the reciprocal of each event's total risk, and returns the log likelihood.
  double weigh_events(const Vector& risks, Vector& hazards) const {
    double log_likelihood = 0;
    double product = 1;  // of many events, for one logarithm
    stats::for_each_risk_sum(
        sets_, [&](std::size_t i) { return risks[i]; },
        [&](std::size_t k, double /*all*/, double total) {
          hazards[k] = 1 / total;
          product *= risks[sets_.events[k].subject] * hazards[k];
          if (product < 1e-100 || product > 1e100) log_likelihood += std::log(std::exchange(product, 1));
        });
    return log_likelihood + std::log(product);
  }

  /// Each subject's risk, times the hazards that it lived through.
  [[nodiscard]] Vector expected_events(const Vector& risks, const Vector& hazards) const {
    Vector lived = Vector::Zero(risks.size());
    Vector spared = Vector::Zero(hazards.size());  // by having gone, among tied events
    for (Eigen::Index k = 0; k < hazards.size(); ++k) {
      const RiskSets::Event& event = sets_.events[k];
      lived[event.at_risk - 1] += hazards[k];
      spared[event.first_tied] += event.gone * hazards[k];
    }
    double sum = 0;
    for (Eigen::Index i = lived.size(); i-- > 0;) lived[i] = sum += lived[i];
    for (const RiskSets::Event& event : sets_.events) lived[event.subject] -= spared[event.first_tied];
    return lived.cwiseProduct(risks);
  }

  /// The information is a sum over subjects less one over events, so it needs only two matrix products.
  [[nodiscard]] Point evaluate(Vector beta) const {
    const Eigen::Index size = beta.size();
    const std::size_t count = sets_.events.size();
    Vector risks = Vector::Zero(static_cast<Eigen::Index>(sets_.subjects));
    for (Eigen::Index j = 0; j < size; ++j)
      compute::add_scaled(beta[j], x_[j], {risks.data(), sets_.subjects});
    // Eigen's exp stops short of zero and infinity.
    if (!(risks.maxCoeff() < 700)) return {std::move(beta), not_available, Vector::Zero(size)};
    risks = risks.array().exp();
    Vector hazards(count);
    Point at{std::move(beta), weigh_events(risks, hazards)};

    Eigen::MatrixXd means(count, size);  // among those at risk
    Variables each_mean;
    Vector gradient(size);
    for (Eigen::Index j = 0; j < size; ++j) {
      const std::span<const double> x = x_[j];
      double* const mean = means.data() + j * means.rows();
      double slope = 0;
      stats::for_each_risk_sum(
          sets_, [&](std::size_t i) { return risks[i] * x[i]; },
          [&](std::size_t k, double /*all*/, double sum) {
            mean[k] = sum * hazards[k];
            slope += x[sets_.events[k].subject] - mean[k];
          });
      gradient[j] = slope;
      each_mean.emplace_back(mean, count);
    }
    // The small ridge holds still whatever the others determine.
    Eigen::MatrixXd information = Eigen::MatrixXd::Identity(size, size) * (size > 1 ? 1e-12 * events() : 0);
    add_products(x_, expected_events(risks, hazards).cwiseSqrt(), 1, information);
    add_products(each_mean, Vector::Ones(hazards.size()), -1, information);
    const Eigen::LDLT<Eigen::MatrixXd> factors(information);
    const auto solve = [&](const Vector& right) -> Vector { return factors.solve(right); };
    at.step = solve(gradient);
    at.expected_gain = at.step.dot(gradient) / 2;
    at.variance = solve(Vector::Unit(size, 0))[0];
    return at;
  }

  const RiskSets& sets_;
  Variables x_;
  Point at_;
};

Variables rows_of(const Matrix<double>& covariates) {
  Variables rows;
  for (std::size_t j = 0; j < covariates.rows(); ++j) rows.push_back(covariates.row(j));
  return rows;
}

/// Whether any event befell a subject while one with a higher value was at risk, or one with a lower.
struct Survivors {
  Survivors(const RiskSets& sets, std::span<const double> x) {
    double low = x[0];
    double high = x[0];
    std::size_t seen = 0;
    for (const RiskSets::Event& event : sets.events) {
      for (; seen < event.at_risk; ++seen) {
        low = std::min(low, x[seen]);
        high = std::max(high, x[seen]);
      }
      higher = higher || high > x[event.subject];
      lower = lower || low < x[event.subject];
      if (higher && lower) return;
    }
  }

  bool higher = false;
  bool lower = false;
};

double log_likelihood_without(const RiskSets& sets, const Adjustment& adjustment) {
  if (adjustment.start.empty()) {
    double sum = 0;
    stats::for_each_risk_sum(
        sets, [](std::size_t /*i*/) { return 1.0; },
        [&](std::size_t /*k*/, double /*all*/, double total) { sum -= std::log(total); });
    return sum;
  }
  Model model(sets, rows_of(adjustment.covariates), adjustment.start);
  model.maximise();
  return model.log_likelihood();
}

}  // namespace

Adjustment adjust_for(const RiskSets& risk_sets, Matrix<double> covariates) {
  std::vector<double> start(covariates.rows());
  if (!start.empty() && !risk_sets.events.empty()) {
    Model model(risk_sets, rows_of(covariates), start);
    model.maximise();
    // Where a covariate alone separates the events, its coefficient would leave a fit no room to move.
    if (model.coefficients().cwiseAbs().maxCoeff() < 30) {
      std::ranges::copy(model.coefficients(), start.begin());
    }
  }
  return {std::move(covariates), std::move(start)};
}

stats::CoxFit cox(const RiskSets& risk_sets, std::span<const double> predictor,
                  const Adjustment& adjustment) {
  if (risk_sets.events.empty()) return {};
  const Survivors survivors(risk_sets, predictor);
  if (!survivors.higher && !survivors.lower) return {};

  // Those censored before the first event take no part, so their values must not set the scale.
  std::vector<double> x(predictor.size());
  const auto at_risk = std::span(x).first(risk_sets.events.back().at_risk);
  std::ranges::copy(predictor.first(at_risk.size()), at_risk.begin());
  const stats::Centring centring = stats::centre(at_risk);
  for (double& value : at_risk) value *= centring.unit / centring.sd;

  Variables variables = rows_of(adjustment.covariates);
  variables.insert(variables.begin(), x);
  std::vector<double> start = adjustment.start;
  start.insert(start.begin(), 0);
  const bool adjusted = start.size() > 1;
  Model model(risk_sets, std::move(variables), start);
  if (adjusted && model.is_flat()) return {};
  model.maximise();

  const double beta = model.coefficients()[0];
  const bool separated = !survivors.higher || !survivors.lower;
  if (!separated && model.has_settled() && (adjusted ? !model.is_flat() : model.variance() > 0)) {
    const double se = std::sqrt(model.variance());
    return {beta / centring.sd, se / centring.sd, beta / se};
  }
  const double gain = model.log_likelihood() - log_likelihood_without(risk_sets, adjustment);
  return {
      separated || adjusted ? std::copysign(std::numeric_limits<double>::infinity(), beta) : not_available,
      not_available, std::copysign(std::sqrt(2 * std::max(0.0, gain)), beta)};
}

}  // namespace oncoloom::learn
