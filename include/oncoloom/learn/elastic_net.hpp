#pragma once

#include <memory>
#include <span>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/learn/predictors.hpp"

namespace oncoloom::learn {

struct LinearModel {
  Matrix<double> coefficients;  ///< Outcomes x features.
  std::vector<double> intercepts;

  /// Rows x outcomes.
  [[nodiscard]] Matrix<double> predict(const Predictors& x) const;
};

struct ElasticNetOptions {
  /// Above zero; one gives the LASSO.
  double l1_share = 1;
  /// The descent ends once no step explains more than this share of an outcome's variance, as in glmnet.
  double tolerance = 1e-7;
  /// The fit is the same for any number.
};

/// For each outcome apart, minimises scikit-learn's objective, with a free intercept and unscaled features:
///
///     |y - b0 - X b|^2 / (2 rows) + penalty (l1_share |b|_1 + (1 - l1_share) |b|^2 / 2)
///
/// Each fit starts from the last, so a path of falling penalties costs little more than its end.
class ElasticNet {
 public:
  /// `outcomes` is outcomes x rows; for one class against the rest, pass each class's indicator.
  /// Dense predictors are copied.
  ElasticNet(const Predictors& x, const Matrix<double>& outcomes, const ElasticNetOptions& options);
  ~ElasticNet();

  /// The least penalty that leaves every coefficient zero.
  [[nodiscard]] double largest_penalty() const { return largest_penalty_; }
  const LinearModel& fit(double penalty, Monitor& monitor);

 private:
  class Block;
  class DenseColumns;
  class BitColumns;

  void update_gradients();
  [[nodiscard]] Indices working_set(std::size_t outcome, double l1, bool& grew) const;
  void descend(std::size_t outcome, const Indices& features, double penalty, Monitor& monitor);

  ElasticNetOptions options_;
  std::vector<std::unique_ptr<Block>> blocks_;
  Matrix<double> residuals_;   ///< Outcomes x rows, without the intercept.
  Matrix<double> gradients_;   ///< Outcomes x features: each feature's covariance with the residual.
  std::vector<double> slack_;  ///< For each outcome, the tolerance in its own units.
  std::vector<double> variances_;
  double largest_penalty_ = 0;
  LinearModel model_;
};

}  // namespace oncoloom::learn
