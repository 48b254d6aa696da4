#include <algorithm>
#include <limits>
#include <numeric>

#include "oncoloom/learn/cluster.hpp"

// Points and centres alike are the columns of their matrices.
namespace oncoloom::learn {
namespace {

struct Assignment {
  Indices labels;
  std::vector<double> squares;  ///< From each point to its centre.

  explicit Assignment(std::size_t points)
      : labels(points), squares(points, std::numeric_limits<double>::infinity()) {}
  Assignment(const Matrix<double>& points, const Matrix<double>& centres) : Assignment(points.cols()) {
    for (Index c = 0; c < centres.cols(); ++c) offer(points, centres, c);
  }

  /// Moves the points that are nearer to centre `c`.
  void offer(const Matrix<double>& points, const Matrix<double>& centres, Index c) {
    std::vector<double> to_centre(labels.size());
    for (std::size_t d = 0; d < points.rows(); ++d) {
      const double centre = centres(d, c);
      const std::span<const double> row = points.row(d);
      for (std::size_t i = 0; i < row.size(); ++i) to_centre[i] += (row[i] - centre) * (row[i] - centre);
    }
    for (std::size_t i = 0; i < labels.size(); ++i) {
      labels[i] +=
          (c - labels[i]) * static_cast<Index>(to_centre[i] < squares[i]);  // a branch would be a coin toss
      squares[i] = std::min(squares[i], to_centre[i]);
    }
  }

  [[nodiscard]] double inertia() const { return std::reduce(squares.begin(), squares.end()); }
};

Matrix<double> spread_centres(const Matrix<double>& points, std::size_t clusters, Random& random) {
  Matrix<double> centres(points.rows(), clusters);
  Assignment nearest(points.cols());
  std::vector<double> cumulative(points.cols());
  std::size_t chosen = random.below(points.cols());
  for (Index c = 0; c < clusters; ++c) {
    for (std::size_t d = 0; d < points.rows(); ++d) centres(d, c) = points(d, chosen);
    nearest.offer(points, centres, c);
    std::partial_sum(nearest.squares.begin(), nearest.squares.end(), cumulative.begin());
    chosen = std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back()) - cumulative.begin();
  }
  return centres;
}

Assignment lloyd(const Matrix<double>& points, Matrix<double>& centres, int max_iterations) {
  constexpr double tolerance = 1e-5;
  Assignment assignment(points, centres);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    std::vector<double> sizes(centres.cols());
    for (const Index label : assignment.labels) ++sizes[label];
    for (std::size_t d = 0; d < points.rows(); ++d) {
      std::vector<double> sums(centres.cols());
      for (std::size_t i = 0; i < points.cols(); ++i) sums[assignment.labels[i]] += points(d, i);
      for (std::size_t c = 0; c < sums.size(); ++c) {
        if (sizes[c] > 0) centres(d, c) = sums[c] / sizes[c];
      }
    }
    const double before = assignment.inertia();
    assignment = Assignment(points, centres);
    if (assignment.inertia() >= (1 - tolerance) * before) break;
  }
  return assignment;
}

}  // namespace

Indices k_means(const Matrix<double>& points, std::size_t clusters, Random random) {
  // The starts are compared on some of the points, and the best is then fitted to all.
  constexpr int starts = 10;
  constexpr std::size_t compared_for_each = 400;
  Indices some = random.permutation(points.cols());
  some.resize(std::min(some.size(), compared_for_each * clusters));
  const Matrix<double> sample = points.select(all_indices(points.rows()), some);
  Matrix<double> best;
  double least = 0;
  for (int start = 0; start < starts; ++start) {
    Matrix<double> centres = spread_centres(sample, clusters, random);
    if (const double inertia = lloyd(sample, centres, 100).inertia(); start == 0 || inertia < least) {
      least = inertia;
      best = std::move(centres);
    }
  }
  return lloyd(points, best, 10).labels;
}

}  // namespace oncoloom::learn
