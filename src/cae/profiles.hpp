#pragma once

#include <optional>
#include <string>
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
  /// The features that are not constant.
  [[nodiscard]] Indices varying() const {
    return indices_where(spans.size(), [&](Index j) { return spans[j] > 0; });
  }
  /// A missing value stays one.
  [[nodiscard]] float scaled(std::size_t feature, float value) const {
    return spans[feature] > 0 ? (value - lows[feature]) / spans[feature] - means[feature] : 0;
  }
  [[nodiscard]] float unscaled(std::size_t feature, float value) const {
    return (value + means[feature]) * spans[feature] + lows[feature];
  }
};

/// What a panel and a selector's nodes must fit into.
struct Room {
  std::size_t samples = 0;
  std::size_t varying = 0;  ///< Features.

  [[nodiscard]] static Room of(const Cohort& cohort, const Indices& training);
  [[nodiscard]] bool fits(const Options& options) const;
  /// Throws InputError, saying why, if they do not.
  void require(const Options& options, const std::string& source) const;
};

/// The training and held-out rows of a cohort, scaled.
struct Profiles {
  Profiles(const Cohort& cohort, learn::Split rows);

  learn::Split split;
  Scaling scaling;
  compute::Tensor training;  ///< A missing value is zero, its feature's mean.
  Matrix<float> held_out;    ///< A missing value is NaN.
  Indices varying;

  [[nodiscard]] std::size_t features() const { return training.cols; }
  [[nodiscard]] Room room() const { return {training.rows, varying.size()}; }
  /// Logs the split, the constant features, and a held-out value that outweighs the rest.
  void report(const Cohort& cohort, Monitor& monitor) const;

 private:
  /// Says where the held-out value furthest from its feature's training mean is, if that is over `limit`.
  [[nodiscard]] std::optional<std::string> outlier(const Cohort& cohort, float limit) const;
};

/// `values` with zero, the mean, for each NaN.
[[nodiscard]] Matrix<float> imputed(Matrix<float> values);

}  // namespace oncoloom::cae
