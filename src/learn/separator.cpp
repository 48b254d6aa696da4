#include "learn/separator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "oncoloom/compute/columns.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::learn {
namespace {

/// Of any sample's margin. It is scikit-learn's, which bounds a difference of two.
constexpr double tolerance = 5e-4;
constexpr int max_rounds = 2000;
/// After a pass over all the samples, those near the margin get at most this many times its work.
constexpr std::size_t work_in_a_round = 8;

/// Some rows and columns, and then columns of zeros to a width that the dot products suit.
Matrix<float> padded(const Matrix<float>& values, const Indices& rows, const Indices& cols) {
  constexpr std::size_t width = 32;
  Matrix<float> part(rows.size(), (cols.size() + width - 1) / width * width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < cols.size(); ++j) part(i, j) = values(rows[i], cols[j]);
  }
  return part;
}

}  // namespace

Separator::Samples::Samples(const Matrix<float>& all, const Indices& features, const Matrix<float>& products)
    : values(padded(all, all_indices(all.rows()), features)), kernel(products) {
  for (std::size_t i = 0; i < values.rows(); ++i) {
    const std::span<const float> row = values.row(i);
    squares.push_back(kernel.size() > 0 ? kernel(i, i)
                                        : std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0));
  }
}

/// A sample's output is its row times `state_`: its values times the weights, or its kernel times the duals.
class Separator::Descent {
 public:
  Descent(Separator& separator, const Samples& samples)
      : duals_(separator.duals_), bias_(separator.bias_), positives_(separator.positives_) {
    if (samples.kernel.size() > 0) kernel_ = padded(samples.kernel, separator.rows_, separator.rows_);
    state_ = has_kernel() ? duals_ : separator.weights(samples.values);
    if (has_kernel()) state_.resize(kernel_.cols());
    for (std::size_t i = 0; i < duals_.size(); ++i) {
      rows_.emplace_back(has_kernel() ? kernel_.row(i) : samples.values.row(separator.rows_[i]));
      squares_.push_back(samples.squares[separator.rows_[i]]);
    }
    std::vector<double> sorted = squares_;
    const auto median = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, median);
    stiffness_ = std::max(*median * 0.1, 0.01);
    sum_ = std::reduce(duals_.begin(), duals_.end());
  }

  void run() {
    double worst = HUGE_VAL;
    for (int round = 0; round < max_rounds; ++round) {
      Indices active = all_indices(rows_.size());
      worst = pass(active, worst);
      if (worst < tolerance) break;
      const double aim = std::max(tolerance / 2, worst / 10);
      double left = worst;
      for (std::size_t work = 0; left > aim && work < work_in_a_round * rows_.size();
           work += active.size() + 1)
        left = pass(active, left);
    }
    centre_bias();
  }

 private:
  [[nodiscard]] bool has_kernel() const { return kernel_.size() > 0; }
  [[nodiscard]] double upper_bound(std::size_t i) const { return i < positives_ ? 1 : 0; }
  [[nodiscard]] double residual(std::size_t i) const {
    return 2 * upper_bound(i) - 1 - bias_ - compute::dot_column(rows_[i], state_);
  }

  /// Returns the largest residual that moved a dual. Samples that rest against a bound by more than `slack`
  /// leave `active`.
  double pass(Indices& active, double slack) {
    random_.shuffle(active);
    double worst = 0;
    std::size_t kept = 0;
    for (const Index i : active) {
      const double miss = residual(i);
      const double high = upper_bound(i);
      const bool rests = duals_[i] == (miss > 0 ? high : high - 1);
      if (!rests || std::abs(miss) < slack) active[kept++] = i;
      if (rests) continue;
      worst = std::max(worst, std::abs(miss));
      move(i, std::clamp(duals_[i] + miss / (squares_[i] + stiffness_), high - 1, high));
    }
    active.resize(kept);
    bias_ += stiffness_ * sum_;
    return std::max(worst, std::abs(stiffness_ * sum_));
  }

  void move(std::size_t i, double dual) {
    const double step = dual - std::exchange(duals_[i], dual);
    sum_ += step;
    bias_ += stiffness_ * step;
    if (has_kernel()) {
      state_[i] = dual;
    } else {
      compute::add_column(step, rows_[i], state_);
    }
  }

  /// With every dual at a bound, a range of biases is as good, and scikit-learn takes its middle.
  void centre_bias() {
    double least = -HUGE_VAL;
    double most = HUGE_VAL;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double miss = residual(i);
      if (duals_[i] < upper_bound(i)) least = std::max(least, miss);
      if (duals_[i] > upper_bound(i) - 1) most = std::min(most, miss);
    }
    if (std::isfinite(least + most)) bias_ += (least + most) / 2;
  }

  std::vector<double>& duals_;
  double& bias_;
  std::size_t positives_;
  Matrix<float> kernel_;
  std::vector<std::span<const float>> rows_;
  std::vector<double> squares_;
  std::vector<double> state_;
  double stiffness_ = 0;  ///< The penalty on `sum_`.
  double sum_ = 0;        ///< Of the duals.
  Random random_{1};
};

Separator::Separator(const Indices& positives, const Indices& negatives)
    : rows_(positives), positives_(positives.size()), duals_(positives.size() + negatives.size()) {
  rows_.append_range(negatives);
}

std::vector<double> Separator::fit(const Samples& samples) {
  Descent(*this, samples).run();
  return weights(samples.values);
}

std::vector<double> Separator::weights(const Matrix<float>& values) const {
  std::vector<double> sums(values.cols());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (duals_[i] != 0) compute::add_column(duals_[i], values.row(rows_[i]), sums);
  }
  return sums;
}

}  // namespace oncoloom::learn
