#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "oncoloom/core/parallel.hpp"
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
    offer(points, centres, 0, static_cast<Index>(centres.cols()));
  }

  /// Moves the points that are nearer to one of the centres from `from` up to `to`.
  void offer(const Matrix<double>& points, const Matrix<double>& centres, Index from, Index to) {
    constexpr std::size_t cached = 512;
    parallel_blocks(labels.size(), 32 * cached, [&](std::size_t start, std::size_t total) {
      for (std::size_t first = start; first < start + total; first += cached) {
        const std::size_t count = std::min(cached, start + total - first);
        std::array<double, cached> nearest;  // as wide as the squares, so that the choice is vectorised
        std::copy_n(&labels[first], count, nearest.begin());
        double* least = &squares[first];
        for (Index c = from; c < to; ++c) {
          std::array<double, cached> to_centre{};
          for (std::size_t d = 0; d < points.rows(); ++d) {
            const double centre = centres(d, c);
            const double* row = &points(d, first);
            for (std::size_t i = 0; i < count; ++i) to_centre[i] += (row[i] - centre) * (row[i] - centre);
          }
          const double label = c;
          for (std::size_t i = 0; i < count; ++i) {
            const double earlier = nearest[i];
            nearest[i] = to_centre[i] < least[i] ? label : earlier;
          }
          for (std::size_t i = 0; i < count; ++i) least[i] = std::min(least[i], to_centre[i]);
        }
        for (std::size_t i = 0; i < count; ++i) labels[first + i] = static_cast<Index>(nearest[i]);
      }
    });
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
    nearest.offer(points, centres, c, c + 1);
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
  constexpr std::size_t starts = 10;
  constexpr std::size_t compared_for_each = 400;
  Indices some = random.permutation(points.cols());
  some.resize(std::min(some.size(), compared_for_each * clusters));
  const Matrix<double> sample = points.select(all_indices(points.rows()), some);
  std::array<Matrix<double>, starts> centres;
  for (Matrix<double>& start : centres) start = spread_centres(sample, clusters, random);
  std::array<double, starts> inertias{};
  parallel_for(starts,
               [&](std::size_t start) { inertias[start] = lloyd(sample, centres[start], 100).inertia(); });
  return lloyd(points, centres[std::ranges::min_element(inertias) - inertias.begin()], 10).labels;
}

}  // namespace oncoloom::learn
