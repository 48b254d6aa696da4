#include "oncoloom/learn/regression.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <limits>

namespace oncoloom::learn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Eigen::Map<const VectorXd> as_vector(const std::vector<double>& values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

/// Adds weight x x' to the lower triangle.
void add_outer_product(std::span<const Design::Entry> row, double weight, MatrixXd& gram) {
  for (std::size_t j = 0; j < row.size(); ++j) {
    double* column = gram.col(row[j].column).data();
    const double factor = weight * row[j].value;
    for (const auto& [i, value] : row.subspan(j)) column[i] += factor * value;
  }
}

/// A logistic model at some coefficients.
struct LogisticPoint {
  std::vector<double> coefficients;
  std::vector<double> probabilities;  ///< For each of the rows.
  double loss;
  VectorXd gradient;

  LogisticPoint(const Design& design, std::span<const Index> rows, std::span<const Index> outcome,
                std::vector<double> at)
      : coefficients(std::move(at)),
        loss(as_vector(design.penalties()).dot(as_vector(coefficients).cwiseAbs2()) / 2),
        gradient(as_vector(design.penalties()).cwiseProduct(as_vector(coefficients))) {
    probabilities.reserve(rows.size());
    for (const Index i : rows) {
      const double logit = design.predict(i, coefficients);
      const double excess = probabilities.emplace_back(sigmoid(logit)) - outcome[i];
      loss += log_loss(logit, outcome[i] != 0);
      for (const auto& [column, value] : design.row(i)) gradient[column] += value * excess;
    }
  }

  [[nodiscard]] MatrixXd hessian(const Design& design, std::span<const Index> rows) const {
    MatrixXd lower = as_vector(design.penalties()).asDiagonal();
    for (std::size_t r = 0; r < rows.size(); ++r) {
      add_outer_product(design.row(rows[r]), probabilities[r] * (1 - probabilities[r]), lower);
    }
    return lower;
  }
};

}  // namespace

double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

double log_loss(double logit, bool outcome) {
  const double against = outcome ? -logit : logit;
  return std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against)));
}

double Design::predict(std::size_t i, std::span<const double> coefficients) const {
  double sum = 0;
  for (const auto& [column, value] : row(i)) sum += value * coefficients[column];
  return sum;
}

void Design::add_moments(std::span<const Index> rows, std::span<const double> values,
                         std::span<double> sums) const {
  for (const Index i : rows) {
    for (const auto& [column, value] : row(i)) sums[column] += value * values[i];
  }
}

Matrix<double> solve_ridge(const Design& design, std::span<const Index> rows, Matrix<double> right_sides) {
  MatrixXd gram = as_vector(design.penalties()).asDiagonal();
  for (const Index i : rows) add_outer_product(design.row(i), 1, gram);
  const Eigen::LLT<Eigen::Ref<MatrixXd>> factor(gram);
  // One at a time, so that no solution's rounding depends on which others are asked for.
  for (std::size_t k = 0; k < right_sides.rows(); ++k) {
    auto side = VectorXd::Map(right_sides.row(k).data(), gram.rows());
    side = factor.solve(VectorXd(side));
  }
  return right_sides;
}

Matrix<double> fit_ridge(const Design& design, std::span<const Index> rows, const Matrix<double>& outcomes) {
  Matrix<double> moments(outcomes.rows(), design.penalties().size());
  for (std::size_t k = 0; k < outcomes.rows(); ++k) design.add_moments(rows, outcomes.row(k), moments.row(k));
  return solve_ridge(design, rows, std::move(moments));
}

std::vector<double> fit_logistic(const Design& design, std::span<const Index> rows,
                                 std::span<const Index> outcome, std::vector<double> start,
                                 double tolerance) {
  constexpr int max_steps = 100;
  constexpr int max_halvings = 30;
  start.resize(design.penalties().size());
  LogisticPoint point(design, rows, outcome, std::move(start));
  Eigen::LLT<MatrixXd> factor(point.hessian(design, rows));
  double last_gain = std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < max_steps; ++iteration) {
    VectorXd step = factor.solve(point.gradient);
    // The Hessian costs far more than the rest of a step, so it serves for as long as the gains fall quickly.
    if (step.dot(point.gradient) / 2 > last_gain / 5) {
      step = factor.compute(point.hessian(design, rows)).solve(point.gradient);
    }
    last_gain = step.dot(point.gradient) / 2;
    for (int halving = 0; halving < max_halvings; ++halving, step /= 2) {
      std::vector<double> trial = point.coefficients;
      VectorXd::Map(trial.data(), step.size()) -= step;
      if (LogisticPoint next(design, rows, outcome, std::move(trial)); next.loss <= point.loss) {
        point = std::move(next);
        break;
      }
    }
    if (last_gain < tolerance) break;
  }
  return point.coefficients;
}

}  // namespace oncoloom::learn
