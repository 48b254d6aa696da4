#include "oncoloom/learn/neighbours.hpp"

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {

Matrix<float> neighbour_votes(const BitMatrix& points, const BitMatrix& labels, const BitMatrix& queries,
                              Metric metric, std::size_t k) {
  k = std::min(k, points.rows());
  Indices sizes(points.rows());
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = compute::count_ones(points.row(i));
  Matrix<float> votes(queries.rows(), labels.cols());
  parallel_for(queries.rows(), [&](std::size_t query) {
    Indices shared(points.rows());
    compute::count_shared(queries.row(query), points, 0, shared);
    const Index size = compute::count_ones(queries.row(query));
    std::vector<double> distances(points.rows());
    for (std::size_t i = 0; i < distances.size(); ++i) {
      const Index either = size + sizes[i] - shared[i];
      distances[i] = (either - shared[i]) / (metric == Metric::jaccard ? std::max<double>(1, either) : 1);
    }
    std::vector<double> sorted = distances;
    std::ranges::nth_element(sorted, sorted.begin() + static_cast<std::ptrdiff_t>(k - 1));
    const double limit = sorted[k - 1];

    Indices nearer(labels.words().cols() * word_bits);
    Indices tied(nearer.size());
    auto places = static_cast<double>(k);
    double ties = 0;
    for (std::size_t i = 0; i < distances.size(); ++i) {
      if (distances[i] > limit) continue;
      compute::add_bits(labels.row(i), distances[i] < limit ? nearer : tied);
      distances[i] < limit ? --places : ++ties;
    }
    for (std::size_t j = 0; j < labels.cols(); ++j) {
      votes(query, j) = static_cast<float>((nearer[j] + tied[j] * places / ties) / static_cast<double>(k));
    }
  });
  return votes;
}

}  // namespace oncoloom::learn
