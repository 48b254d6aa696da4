#include <algorithm>
#include <limits>
#include <numeric>

#include "oncoloom/learn/cluster.hpp"

namespace oncoloom::learn {
namespace {

/// Both matrices here have a row for each point or centre.
struct Assignment {
  Indices labels;
  std::vector<double> squares;  ///< From each point to its centre.

  Assignment(const Matrix<double>& points, const Matrix<double>& centres, std::size_t used)
      : labels(points.rows()), squares(points.rows(), std::numeric_limits<double>::infinity()) {
    for (std::size_t i = 0; i < points.rows(); ++i) {
      for (Index c = 0; c < used; ++c) {
        double square = 0;
        for (std::size_t d = 0; d < points.cols(); ++d) {
          square += (points(i, d) - centres(c, d)) * (points(i, d) - centres(c, d));
        }
        if (square < squares[i]) {
          squares[i] = square;
          labels[i] = c;
        }
      }
    }
  }

  [[nodiscard]] double inertia() const { return std::reduce(squares.begin(), squares.end()); }
};

Matrix<double> spread_centres(const Matrix<double>& points, std::size_t clusters, Random& random) {
  Matrix<double> centres(clusters, points.cols());
  std::size_t chosen = random.below(points.rows());
  for (std::size_t c = 0; c < clusters; ++c) {
    std::ranges::copy(points.row(chosen), centres.row(c).begin());
    std::vector<double> cumulative = Assignment(points, centres, c + 1).squares;
    std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
    chosen = std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back()) - cumulative.begin();
  }
  return centres;
}

Assignment lloyd(const Matrix<double>& points, Matrix<double> centres) {
  constexpr int max_iterations = 100;
  Assignment assignment(points, centres, centres.rows());
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    std::vector<double> seen(centres.rows());
    for (std::size_t i = 0; i < points.rows(); ++i) {
      const Index c = assignment.labels[i];
      ++seen[c];  // a running mean, which the first member resets
      for (std::size_t d = 0; d < points.cols(); ++d) {
        centres(c, d) += (points(i, d) - centres(c, d)) / seen[c];
      }
    }
    Assignment next(points, centres, centres.rows());
    const bool settled = next.labels == assignment.labels;
    assignment = std::move(next);
    if (settled) break;
  }
  return assignment;
}

}  // namespace

Indices k_means(const Matrix<double>& points, std::size_t clusters, Random random) {
  constexpr int starts = 10;
  const Matrix<double> rows = points.transposed();
  Assignment best = lloyd(rows, spread_centres(rows, clusters, random));
  for (int start = 1; start < starts; ++start) {
    Assignment other = lloyd(rows, spread_centres(rows, clusters, random));
    if (other.inertia() < best.inertia()) best = std::move(other);
  }
  return best.labels;
}

}  // namespace oncoloom::learn
