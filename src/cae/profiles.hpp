#pragma once

#include <vector>

#include "oncoloom/cae/cohort.hpp"
#include "oncoloom/compute/buffer.hpp"

namespace oncoloom::cae {

/// Takes each feature to 0..1 on the training rows, and then centres it. Constant features become zero.
struct Scaling {
  std::vector<float> lows;
  std::vector<float> spans;
  std::vector<float> means;

  [[nodiscard]] static Scaling fit(const Matrix<float>& values, const Indices& rows, const Indices& columns);
  [[nodiscard]] static Scaling fit(const Matrix<float>& values) {
    return fit(values, all_indices(values.rows()), all_indices(values.cols()));
  }
  /// The scaling of only these features.
  [[nodiscard]] Scaling of(const Indices& features) const {
    return {pick(lows, features), pick(spans, features), pick(means, features)};
  }
  [[nodiscard]] Matrix<float> scaled(Matrix<float> values) const;
  /// A missing value stays one.
  [[nodiscard]] float scaled(std::size_t feature, float value) const {
    return spans[feature] > 0 ? (value - lows[feature]) / spans[feature] - means[feature] : 0;
  }
  [[nodiscard]] float unscaled(std::size_t feature, float value) const {
    return (value + means[feature]) * spans[feature] + lows[feature];
  }
};

/// The training and held-out rows of a cohort, scaled.
struct Profiles {
  Profiles(const Cohort& cohort, learn::Split rows);

  learn::Split split;
  Scaling scaling;
  compute::Tensor training;  ///< A missing value is zero, its feature's mean.
  Matrix<float> held_out;    ///< A missing value is NaN.
  Indices varying;           ///< The features that are not constant.

  [[nodiscard]] std::size_t features() const { return training.cols; }
  /// Whether there are enough features and samples for the panel and the nodes.
  [[nodiscard]] bool has_room(const Options& options) const;
  /// Throws InputError, saying why, if not.
  void require_room(const Options& options, const std::string& source) const;
  /// Logs the split, and the constant features.
  void report(const Cohort& cohort, Monitor& monitor) const;
};

/// `values` with zero, the mean, for each NaN.
[[nodiscard]] Matrix<float> imputed(Matrix<float> values);

}  // namespace oncoloom::cae
