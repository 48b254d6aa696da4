#pragma once

#include <span>
#include <utility>
#include <vector>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::learn {

/// A linear support vector machine with C = 1 for each pair of classes: the model of scikit-learn's SVC.
class LinearSvm {
 public:
  /// `values` is samples x features, best centred. Classes are numbered from zero, and any may be empty.
  LinearSvm(const Matrix<float>& values, std::span<const Index> classes);

  /// For each row, the class that wins the most pairs; the first on a tie.
  [[nodiscard]] Indices predict(const Matrix<float>& values) const;
  /// Pairs x features.
  [[nodiscard]] const Matrix<float>& weights() const { return weights_; }

 private:
  Index last_class_;
  std::vector<std::pair<Index, Index>> pairs_;  ///< The first wins where weights . sample + bias > 0.
  Matrix<float> weights_;
  std::vector<double> biases_;
};

/// The `count` features that are left when the tenth with the least squared weights is dropped again and
/// again (SVM-RFE), most important first.
[[nodiscard]] Indices eliminate_features(const Matrix<float>& values, std::span<const Index> classes,
                                         std::size_t count, Monitor& monitor);

}  // namespace oncoloom::learn
