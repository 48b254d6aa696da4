#pragma once

#include <optional>
#include <span>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/learn/predictors.hpp"

namespace oncoloom::learn {

struct ForestOptions {
  std::size_t trees = 100;
  /// The share of the features that a split chooses among. By default, as in Breiman's forests, a third
  /// for regression, and the square root of their number for classification.
  std::optional<double> candidates;
  /// The fewest distinct rows in a leaf. A tree takes about 25 bytes for each leaf's worth of rows.
  std::size_t min_leaf = 1;
  bool bootstrap = true;
  /// The forest is the same for any number.
};

/// A random forest of fully grown trees, split by squared error or Gini impurity.
/// A continuous feature with more than 256 distinct values is split only at its 256 quantiles.
class Forest {
 public:
  [[nodiscard]] static Forest regression(const Predictors& x, std::span<const double> y,
                                         const ForestOptions& options, Random random, Monitor& monitor);
  /// Classes are numbered from zero.
  [[nodiscard]] static Forest classification(const Predictors& x, std::span<const Index> classes,
                                             const ForestOptions& options, Random random, Monitor& monitor);

  /// Rows x 1 for regression; rows x classes, the probabilities, for classification.
  [[nodiscard]] Matrix<double> predict(const Predictors& x) const;
  /// Each feature's mean decrease in impurity, scaled to sum to one, as scikit-learn gives it.
  [[nodiscard]] const std::vector<double>& importances() const { return importances_; }
  /// The splits and leaves of all trees.
  [[nodiscard]] std::size_t nodes() const;

 private:
  struct Tree {
    /// A split leads to node `next` if the feature is at most `threshold`, and otherwise to the one after.
    /// A leaf has no feature, and `next` is where its values start.
    struct Node {
      Index feature = absent;
      float threshold = 0;
      Index next = 0;
    };
    std::vector<Node> nodes;
    std::vector<float> values;
  };
  class Grower;

  std::size_t outputs_ = 1;
  std::vector<Tree> trees_;
  std::vector<double> importances_;
};

}  // namespace oncoloom::learn
