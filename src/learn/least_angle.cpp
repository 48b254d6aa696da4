#include "oncoloom/learn/least_angle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/columns.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/learn/gram.hpp"

namespace oncoloom::learn {
namespace {

/// One outcome's path, as the features enter.
class Path {
 public:
  Path(std::span<const double> covariances, std::size_t count, std::size_t samples)
      : covariances_(covariances.begin(), covariances.end()),
        columns_(count, samples),
        inverse_(count, count) {
    const auto strongest = std::ranges::max_element(covariances_, {}, [](double c) { return std::abs(c); });
    entering_ = static_cast<Index>(strongest - covariances_.begin());
    level_ = std::abs(*strongest);
    negligible_ = 1e-9 * level_;
  }

  [[nodiscard]] bool is_over() const { return entering_ == absent || level_ <= negligible_; }

  /// Lets the next feature in, and adds to `heading` how the fitted values then move.
  void enter(compute::View centred, std::span<double> heading) {
    const std::size_t last = active_.size();
    std::ranges::copy(compute::download(columns_of(centred, {&entering_, 1})).flat(),
                      columns_.row(last).begin());
    active_.push_back(entering_);
    border_inverse(last);
    direction_.assign(inverse_.cols(), 0);
    for (std::size_t i = 0; i <= last; ++i)
      compute::add_scaled(std::copysign(1, covariances_[active_[i]]), inverse_.row(i), direction_);
    for (std::size_t i = 0; i <= last; ++i) compute::add_column(direction_[i], columns_.row(i), heading);
  }

  /// Moves until another feature ties with the active ones. `slopes` are the features times the heading.
  void advance(std::span<const double> slopes, std::span<double> coefficients) {
    double step = level_;
    entering_ = absent;
    for (Index j = 0; j < slopes.size(); ++j) {
      for (const double sign : {1, -1}) {
        const double closing = 1 - sign * slopes[j];
        const double gap = level_ - sign * covariances_[j];
        if (closing <= 1e-6 || gap >= step * closing || std::ranges::count(active_, j) > 0) continue;
        entering_ = j;
        step = std::max(0.0, gap / closing);
      }
    }
    for (std::size_t i = 0; i < active_.size(); ++i) coefficients[active_[i]] += step * direction_[i];
    compute::add_scaled(-step, slopes, covariances_);
    level_ -= step;
  }

 private:
  void border_inverse(std::size_t last) {
    const std::vector<double> column(columns_.row(last).begin(), columns_.row(last).end());
    std::vector<double> products(last);
    std::vector<double> solved(inverse_.cols());
    for (std::size_t i = 0; i < last; ++i) {
      products[i] = compute::dot_column(columns_.row(i), column);
      compute::add_scaled(products[i], inverse_.row(i), solved);
    }
    const double own = compute::dot_column(columns_.row(last), column);
    const double explained = std::transform_reduce(products.begin(), products.end(), solved.begin(), 0.0);
    const double rest = std::max(own - explained, 1e-10 * own);
    solved[last] = -1;
    for (std::size_t i = 0; i <= last; ++i) compute::add_scaled(solved[i] / rest, solved, inverse_.row(i));
  }

  std::vector<double> covariances_;  ///< Of each feature with the residual.
  double level_ = 0;                 ///< Their size for the active features.
  double negligible_ = 0;
  Index entering_ = absent;
  Indices active_;
  Matrix<float> columns_;   ///< The active features' values.
  Matrix<double> inverse_;  ///< Of their Gram matrix.
  std::vector<double> direction_;
};

}  // namespace

Matrix<double> least_angle(compute::View centred, const Matrix<double>& outcomes, std::size_t count,
                           Monitor& monitor) {
  const Matrix<double> covariances = combine(outcomes, centred);
  std::vector<Path> paths;
  for (std::size_t i = 0; i < outcomes.rows(); ++i)
    paths.emplace_back(covariances.row(i), count, centred.rows);
  Matrix<double> coefficients(outcomes.rows(), centred.cols);
  for (std::size_t step = 0; step < count; ++step) {
    monitor.progress("regressing", static_cast<double>(step) / static_cast<double>(count));
    const Indices going = indices_where(paths.size(), [&](Index i) { return !paths[i].is_over(); });
    Matrix<double> headings(going.size(), centred.rows);
    for (std::size_t i = 0; i < going.size(); ++i) paths[going[i]].enter(centred, headings.row(i));
    const Matrix<double> slopes = combine(headings, centred);
    for (std::size_t i = 0; i < going.size(); ++i)
      paths[going[i]].advance(slopes.row(i), coefficients.row(going[i]));
  }
  return coefficients;
}

}  // namespace oncoloom::learn
