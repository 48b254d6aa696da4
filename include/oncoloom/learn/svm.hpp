#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::learn {

/// A linear support vector machine with C = 1 for each pair of classes, as scikit-learn's SVC fits it.
class LinearSvm {
 public:
  /// `values` is samples x features, best centred. Classes are numbered from zero, and any may be empty.
  LinearSvm(const Matrix<float>& values, std::span<const Index> classes, Monitor& monitor);

  /// The class that wins the most pairs; the first on a tie.
  [[nodiscard]] Index predict(std::span<const float> sample) const;
  /// For each feature, the sum of its squared weights.
  [[nodiscard]] std::vector<double> importances() const;

 private:
  struct Pair {
    Index first = 0;  ///< Wins where weights . sample > threshold.
    Index second = 0;
    std::vector<double> weights;
    double threshold = 0;
  };

  std::size_t features_;
  Index last_class_ = 0;
  std::vector<Pair> pairs_;
};

/// The `count` features that are left when the least important tenth is dropped again and again (SVM-RFE),
/// most important first.
[[nodiscard]] Indices eliminate_features(const Matrix<float>& values, std::span<const Index> classes,
                                         std::size_t count, Monitor& monitor);

}  // namespace oncoloom::learn
