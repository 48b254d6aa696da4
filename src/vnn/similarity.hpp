#pragma once

#include "oncoloom/vnn/model.hpp"

namespace oncoloom::vnn {

/// The fingerprint branch while it is fitted: kernel ridge regression on the drugs' Tanimoto similarity.
/// With a few hundred drugs this is exact and takes no training.
class SimilarDrugs {
 public:
  /// `fingerprints` are those of the measured drugs. With no bits, every drug is like the average one.
  SimilarDrugs(BitMatrix fingerprints, const Measured& measured);

  /// What the other drugs say of each drug's row of `values`.
  [[nodiscard]] Matrix<float> expected(const Matrix<float>& values) const;
  /// Sets the readout's landmarks and similarity weights from its drugs' weights.
  void add_to(Readout& readout) const;

 private:
  /// A row for each landmark, and then the mean.
  [[nodiscard]] Matrix<float> fit(const Matrix<float>& values) const;

  BitMatrix fingerprints_;
  Indices landmarks_;
  Matrix<double> inverse_;
};

}  // namespace oncoloom::vnn
