#pragma once

#include <vector>

#include "cae/profiles.hpp"

namespace oncoloom::cae {

/// What stands for each sample of some Profiles: its values of a panel, or an autoencoder's latent ones.
/// They span about 1 and are centred on the training rows, and none is missing.
struct Codes {
  Matrix<float> training;
  Matrix<float> held_out;

  [[nodiscard]] static Codes of(const Profiles& profiles, const Indices& panel);
};

/// The regression of every feature on some codes, with the penalty of subset selection.
class Ridge {
 public:
  Ridge(compute::View targets, const Matrix<float>& codes);

  /// Codes x features.
  [[nodiscard]] const compute::Tensor& coefficients() const { return coefficients_; }
  /// Over the training rows and all features.
  [[nodiscard]] double training_mse() const;
  /// Over the values that are not missing; NaN if there are none.
  [[nodiscard]] double mse(const Matrix<float>& codes, const Matrix<float>& targets) const;
  /// For each training row, its squared error had it been left out of the fit.
  [[nodiscard]] std::vector<double> left_out_errors() const;

 private:
  [[nodiscard]] std::vector<double> training_errors() const;

  compute::View targets_;
  Matrix<float> codes_;
  Matrix<double> inverse_;
  compute::Tensor coefficients_;
};

}  // namespace oncoloom::cae
