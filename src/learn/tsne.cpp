#include "oncoloom/learn/tsne.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "oncoloom/compute/forces.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/gram.hpp"
#include "oncoloom/learn/nearest.hpp"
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
      sum += weights[j] = exponent < 50 ? std::exp(-exponent) : 0;
      spread += weights[j] * exponent;
    }
    (std::log(sum) + spread / sum > entropy ? low : high) = (low + high) / 2;
  }
  for (double& weight : weights) weight /= sum;
  return weights;
}

/// Each point's neighbours, with joint probabilities that sum to one over all points.
struct Links {
  Indices others;
  std::vector<float> weights;
};

std::vector<Links> affinities(compute::View points) {
  const Nearest nearest = nearest_rows(points, 3 * perplexity);
  const auto size = static_cast<double>(points.rows);
  const double entropy = std::log(std::clamp<double>((size - 1) / 3, 1, perplexity));
  std::vector<std::map<Index, double>> joint(points.rows);
  for (Index i = 0; i < points.rows; ++i) {
    const std::vector<double> weights = calibrate(nearest.squared_distances.row(i), entropy);
    for (std::size_t j = 0; j < weights.size(); ++j) {
      joint[i][nearest.rows(i, j)] += weights[j] / (2 * size);
      joint[nearest.rows(i, j)][i] += weights[j] / (2 * size);
    }
  }
  std::vector<Links> links(points.rows);
  for (std::size_t i = 0; i < links.size(); ++i) {
    for (const auto& [other, weight] : joint[i]) {
      links[i].others.push_back(other);
      links[i].weights.push_back(static_cast<float>(weight));
    }
  }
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
  constexpr std::size_t block = 128;
  const std::size_t size = centred.rows();
  if (size < 2) return {2, size};
  const compute::Tensor data(centred);
  const std::vector<Links> links = affinities(data);
  Matrix<float> points = start_of(centred, data);
  const float rate = std::max(static_cast<float>(size) / exaggeration / 4, 50.0F);
  std::vector<compute::Force> pulls(size);
  std::vector<compute::Force> pushes(size);
  std::vector<float> velocities(points.size());
  std::vector<float> gains(points.size(), 1);
  for (int step = 0; step < steps; ++step) {
    monitor.progress("embedding", static_cast<double>(step) / steps);
    parallel_for((size + block - 1) / block, [&](std::size_t number) {
      for (std::size_t i = number * block; i < std::min(size, (number + 1) * block); ++i) {
        pulls[i] = compute::attraction(points, i, links[i].others, links[i].weights);
        pushes[i] = compute::repulsion(points, i);
      }
    });
    double total = 1e-30;
    for (const compute::Force& push : pushes) total += push.kernel;
    const bool early = step < early_steps;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto along = i < size ? &compute::Force::x : &compute::Force::y;
      const auto gradient = static_cast<float>(
          4 * ((early ? exaggeration : 1) * pulls[i % size].*along - pushes[i % size].*along / total));
      gains[i] = gradient * velocities[i] < 0 ? gains[i] + 0.2F : std::max(0.8F * gains[i], 0.01F);
      velocities[i] = (early ? 0.5F : 0.8F) * velocities[i] - rate * gains[i] * gradient;
      points.flat()[i] += velocities[i];
    }
  }
  return points;
}

}  // namespace oncoloom::learn
