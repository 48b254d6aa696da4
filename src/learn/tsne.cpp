#include "oncoloom/learn/tsne.hpp"

#include <algorithm>
#include <cmath>

#include "learn/repulsion.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/gram.hpp"
#include "oncoloom/learn/knn_graph.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t perplexity = 30;
constexpr int steps = 1000;
constexpr int early_steps = 250;
constexpr float exaggeration = 12;

/// Probabilities that fall exponentially with the distances, at the rate that gives them this entropy.
std::vector<double> calibrate(std::span<const float> distances, double entropy) {
  std::vector<double> weights(distances.size());
  double low = -40;  // of the rate's logarithm
  double high = 40;
  double sum = 0;
  for (int halving = 0; halving < 24; ++halving) {
    const double rate = std::exp((low + high) / 2);
    double spread = sum = 0;
    for (std::size_t j = 0; j < weights.size(); ++j) {
      const double exponent = rate * (distances[j] - distances[0]);
      sum += weights[j] = exponent < 30 ? std::exp(-exponent) : 0;
      spread += weights[j] * exponent;
    }
    (std::log(sum) + spread / sum > entropy ? low : high) = (low + high) / 2;
  }
  for (double& weight : weights) weight /= sum;
  return weights;
}

/// A point's neighbours, with joint probabilities that sum to one over all points.
struct Links {
  Indices others;
  std::vector<float> weights;

  /// Adds up those that are listed twice, and pads with weights of zero.
  static Links of(std::vector<std::pair<Index, float>> listed) {
    std::ranges::sort(listed);
    Links links;
    for (const auto& [other, weight] : listed) {
      if (links.others.empty() || links.others.back() != other) {
        links.others.push_back(other);
        links.weights.push_back(0);
      }
      links.weights.back() += weight;
    }
    constexpr std::size_t width = compute::attracting_together;
    links.others.resize((links.others.size() + width - 1) / width * width);
    links.weights.resize(links.others.size());
    return links;
  }
};

std::vector<Links> affinities(compute::View points) {
  const KnnGraph graph = knn_graph(points, 3 * perplexity);
  const auto size = static_cast<double>(points.rows);
  const double entropy = std::log(std::clamp<double>((size - 1) / 3, 1, perplexity));
  std::vector<std::vector<double>> conditional(points.rows);
  parallel_for(points.rows,
               [&](std::size_t i) { conditional[i] = calibrate(graph.squared_distances.row(i), entropy); });
  std::vector<std::vector<std::pair<Index, float>>> listed(points.rows);
  for (Index i = 0; i < points.rows; ++i) {
    for (std::size_t j = 0; j < graph.rows.cols(); ++j) {
      const auto weight = static_cast<float>(conditional[i][j] / (2 * size));
      listed[i].emplace_back(graph.rows(i, j), weight);
      listed[graph.rows(i, j)].emplace_back(i, weight);
    }
  }
  std::vector<Links> links(points.rows);
  parallel_for(links.size(), [&](std::size_t i) { links[i] = Links::of(std::move(listed[i])); });
  return links;
}

/// The first two principal components, shrunk, with a little noise to part points that coincide.
Matrix<float> start_of(const Matrix<float>& centred, compute::View data) {
  const compute::Tensor transposed(centred.transposed());
  const auto covariance = [&](const Matrix<double>& vector) {
    return combine(combine(vector, transposed), data);
  };
  const Matrix<double> scores =
      combine(leading_eigenvectors(covariance, centred.cols(), {.tolerance = 1e-4}), transposed);
  const double sd = stats::standard_deviation(scores.row(0));
  Random random(1);
  Matrix<float> points(2, centred.rows());
  for (std::size_t i = 0; i < points.size(); ++i) {
    points.flat()[i] =
        static_cast<float>((sd > 0 ? 1e-4 * scores.flat()[i] / sd : 0) + 1e-8 * random.normal());
  }
  return points;
}

}  // namespace

Matrix<float> tsne(const Matrix<float>& centred, Monitor& monitor) {
  constexpr std::size_t block = 256;
  const std::size_t size = centred.rows();
  if (size < 2) return {2, size};
  const compute::Tensor data(centred);
  const std::vector<Links> links = affinities(data);
  Matrix<float> points = start_of(centred, data);
  const float rate = std::max(static_cast<float>(size) / exaggeration / 4, 50.0F);
  Repulsion repulsion(size);
  Matrix<float> pulls(2, size), pushes(2, size);
  std::vector<float> velocities(points.size());
  std::vector<float> gains(points.size(), 1);
  for (int step = 0; step < steps; ++step) {
    monitor.progress("embedding", static_cast<double>(step) / steps);
    parallel_blocks(size, block, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        const auto [x, y] = compute::attraction(points, i, links[i].others, links[i].weights);
        pulls(0, i) = x;
        pulls(1, i) = y;
      }
    });
    const auto push = static_cast<float>(4 / std::max(repulsion.apply(points, pushes), 1e-30));
    const float pull = step < early_steps ? 4 * exaggeration : 4;
    const float momentum = step < early_steps ? 0.5F : 0.8F;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float gradient = pull * pulls.flat()[i] - push * pushes.flat()[i];
      gains[i] = gradient * velocities[i] < 0 ? gains[i] + 0.2F : std::max(0.8F * gains[i], 0.01F);
      velocities[i] = momentum * velocities[i] - rate * gains[i] * gradient;
      points.flat()[i] += velocities[i];
    }
  }
  return points;
}

}  // namespace oncoloom::learn
