#pragma once

#include <vector>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::learn {

/// The support vector machine of two classes, with C = 1 and an unpenalised bias. Each fit starts from the
/// last.
///
/// It is dual coordinate descent with shrinking (Hsieh and others, 2008), whose passes are linear in the
/// samples. The bias is the multiplier of an augmented Lagrangian for the duals' summing to zero.
class Separator {
 public:
  /// What the separators of all pairs of classes share.
  struct Samples {
    /// `products` holds the dot products of the rows over those features, or is empty.
    Samples(const Matrix<float>& all, const Indices& features, const Matrix<float>& products);

    Matrix<float> values;  ///< With columns of zeros after the features.
    const Matrix<float>& kernel;
    std::vector<double> squares;  ///< The rows' squared lengths.
  };

  /// The rows of the class on the positive side, and of the other. Neither may be empty.
  Separator(const Indices& positives, const Indices& negatives);

  /// Returns a weight for each column of their values.
  [[nodiscard]] std::vector<double> fit(const Samples& samples);
  [[nodiscard]] double bias() const { return bias_; }

 private:
  class Descent;

  [[nodiscard]] std::vector<double> weights(const Matrix<float>& values) const;

  Indices rows_;
  std::size_t positives_;      ///< Those come first.
  std::vector<double> duals_;  ///< Signed: 0 to 1 for the positives, and -1 to 0 for the rest.
  double bias_ = 0;
};

}  // namespace oncoloom::learn
