#include "oncoloom/learn/regression.hpp"

#include <Eigen/Cholesky>
#include <cmath>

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

double penalised_loss(const Design& design, std::span<const Index> rows, std::span<const Index> outcome,
                      const std::vector<double>& coefficients) {
  double loss = as_vector(design.penalties()).dot(as_vector(coefficients).cwiseAbs2()) / 2;
  for (const Index i : rows) loss += log_loss(design.predict(i, coefficients), outcome[i] != 0);
  return loss;
}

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

Matrix<double> fit_ridge(const Design& design, std::span<const Index> rows, const Matrix<double>& outcomes) {
  MatrixXd gram = as_vector(design.penalties()).asDiagonal();
  for (const Index i : rows) add_outer_product(design.row(i), 1, gram);
  const Eigen::LLT<Eigen::Ref<MatrixXd>> factor(gram);
  Matrix<double> coefficients(outcomes.rows(), design.penalties().size());
  for (std::size_t k = 0; k < outcomes.rows(); ++k) {
    VectorXd moments = VectorXd::Zero(gram.rows());
    for (const Index i : rows) {
      for (const auto& [column, value] : design.row(i)) moments[column] += value * outcomes(k, i);
    }
    VectorXd::Map(coefficients.row(k).data(), gram.rows()) = factor.solve(moments);
  }
  return coefficients;
}

std::vector<double> fit_logistic(const Design& design, std::span<const Index> rows,
                                 std::span<const Index> outcome, std::vector<double> start) {
  constexpr int max_steps = 50;
  constexpr int max_halvings = 30;
  const auto penalties = as_vector(design.penalties());
  std::vector<double> coefficients = std::move(start);
  coefficients.resize(design.penalties().size());
  std::vector<double> trial = coefficients;
  double loss = penalised_loss(design, rows, outcome, coefficients);
  for (int iteration = 0; iteration < max_steps; ++iteration) {
    MatrixXd hessian = penalties.asDiagonal();
    VectorXd gradient = penalties.cwiseProduct(as_vector(coefficients));
    for (const Index i : rows) {
      const double p = sigmoid(design.predict(i, coefficients));
      add_outer_product(design.row(i), p * (1 - p), hessian);
      for (const auto& [column, value] : design.row(i)) gradient[column] += value * (p - outcome[i]);
    }
    VectorXd step = Eigen::LLT<Eigen::Ref<MatrixXd>>(hessian).solve(gradient);
    const double expected_gain = step.dot(gradient) / 2;
    for (int halving = 0; halving < max_halvings; ++halving, step /= 2) {
      VectorXd::Map(trial.data(), step.size()) = as_vector(coefficients) - step;
      if (const double next = penalised_loss(design, rows, outcome, trial); next <= loss) {
        loss = next;
        coefficients = trial;
        break;
      }
    }
    // Convergence is quadratic, so the step just taken left about the square of this.
    if (expected_gain < 1e-5) break;
  }
  return coefficients;
}

}  // namespace oncoloom::learn
