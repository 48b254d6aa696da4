#include "oncoloom/learn/regression.hpp"

#include <cmath>
#include <limits>
#include <optional>

namespace oncoloom::learn {
namespace {

using PerLane = std::array<double, abreast>;

/// The logistic models at some coefficients.
struct LogisticPoint {
  Matrix<double> coefficients;
  Matrix<double> gradient;
  PerLane losses;

  /// Leaves the rows' weights in the Hessians in `weights`.
  LogisticPoint(const Design& design, const compute::BinaryOutcomes& outcomes, Matrix<double> at,
                Matrix<double>& weights)
      : coefficients(std::move(at)),
        gradient(design.cols(), abreast),
        losses(compute::logistic_losses(design, outcomes, coefficients, gradient, weights)) {
    for (std::size_t j = 0; j < design.cols(); ++j) {
      for (std::size_t k = 0; k < abreast; ++k) {
        gradient(j, k) += design.penalties[j] * coefficients(j, k);
        losses[k] += design.penalties[j] * coefficients(j, k) * coefficients(j, k) / 2;
      }
    }
  }
};

/// Newton's steps, to be subtracted, and what each promises to gain.
struct Steps {
  Matrix<double> steps;
  PerLane gains{};

  Steps(const NormalEquations& hessians, const Matrix<double>& gradient) : steps(gradient) {
    hessians.solve_each(steps);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      gains[i % abreast] += steps.flat()[i] * gradient.flat()[i] / 2;
    }
  }
};

/// Halves each model's step until its loss does not rise by more than rounding, or gives that step up.
LogisticPoint descend(const Design& design, const compute::BinaryOutcomes& outcomes,
                      const LogisticPoint& from, const Matrix<double>& steps, Matrix<double>& weights) {
  constexpr int max_halvings = 30;
  PerLane lengths;
  lengths.fill(1);
  for (int halving = 0;; ++halving) {
    Matrix<double> trial = from.coefficients;
    for (std::size_t i = 0; i < trial.size(); ++i) trial.flat()[i] -= lengths[i % abreast] * steps.flat()[i];
    LogisticPoint next(design, outcomes, std::move(trial), weights);
    bool all_fell = true;
    for (std::size_t k = 0; k < abreast; ++k) {
      if (next.losses[k] <= from.losses[k] * (1 + 1e-12)) continue;
      lengths[k] = halving < max_halvings ? lengths[k] / 2 : 0;
      all_fell = false;
    }
    if (all_fell || halving > max_halvings) return next;
  }
}

}  // namespace

double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

Matrix<double> Design::predict(const Matrix<double>& coefficients) const {
  Matrix<double> predicted(rows(), coefficients.cols());
  compute::multiply_rows(*this, all_indices(rows()), coefficients, predicted);
  return predicted;
}

Matrix<double> fit_logistic(const Design& design, const compute::BinaryOutcomes& outcomes,
                            const Matrix<double>& start, double tolerance) {
  constexpr int max_steps = 100;
  Matrix<double> first(design.cols(), abreast);
  std::ranges::copy(start.flat(), first.data());
  Matrix<double> weights(design.rows(), abreast);
  LogisticPoint point(design, outcomes, std::move(first), weights);
  std::optional<NormalEquations> hessians(std::in_place, design, weights);
  double last_gain = std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < max_steps && last_gain >= tolerance; ++iteration) {
    Steps newton(*hessians, point.gradient);
    // The Hessians cost far more than the rest of a step, so they serve while the gains fall quickly.
    if (std::ranges::max(newton.gains) > last_gain / 5) {
      newton = Steps(hessians.emplace(design, weights), point.gradient);
    }
    last_gain = std::ranges::max(newton.gains);
    point = descend(design, outcomes, point, newton.steps, weights);
  }
  return std::move(point.coefficients);
}

}  // namespace oncoloom::learn
