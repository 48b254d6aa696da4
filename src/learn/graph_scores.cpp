#include "oncoloom/learn/graph_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/learn/gram.hpp"
#include "oncoloom/learn/knn_graph.hpp"
#include "oncoloom/learn/least_angle.hpp"
#include "oncoloom/learn/solve.hpp"
#include "oncoloom/learn/spectral.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t neighbour_count = 5;
constexpr double gamma = 0.1;

/// The leading solutions of W y = lambda D y after the constant one, for the symmetric 0/1 graph W.
Matrix<double> spectral_vectors(const Matrix<Index>& nearest, std::size_t count) {
  const std::size_t size = nearest.rows();
  std::vector<std::set<Index>> links(size);
  for (Index i = 0; i < size; ++i) {
    for (const Index j : nearest.row(i)) {
      links[i].insert(j);
      links[j].insert(i);
    }
  }
  std::vector<double> roots;
  for (const auto& own : links) roots.push_back(std::sqrt(own.size()));
  const double volume = std::transform_reduce(roots.begin(), roots.end(), roots.begin(), 0.0);
  // I + D^-1/2 W D^-1/2 is positive, and its eigenvalue of 2 at the constant solution is taken out.
  const auto apply = [&](const Matrix<double>& vector) {
    Matrix<double> product = vector;
    compute::add_scaled(-2 * std::transform_reduce(roots.begin(), roots.end(), vector.data(), 0.0) / volume,
                        roots, product.flat());
    for (std::size_t i = 0; i < size; ++i) {
      for (const Index j : links[i]) product(0, i) += vector(0, j) / (roots[i] * roots[j]);
    }
    return product;
  };
  Matrix<double> vectors = leading_eigenvectors(apply, size, {count, 1e-5, 300 + 4 * count});
  for (std::size_t i = 0; i < vectors.size(); ++i) vectors.flat()[i] /= roots[i % size];
  return vectors;
}

/// The sum over neighbourhoods X of X' (X X' + gamma I)^-1 X, each centred.
Matrix<double> local_scatter(const Matrix<float>& centred) {
  const compute::Tensor data(centred);
  const Matrix<Index> nearest = knn_graph(data, neighbour_count).rows;
  Matrix<double> weighted(centred.rows(), centred.cols());  // L x, where the sum is x' L x
  for (Index i = 0; i < centred.rows(); ++i) {
    Indices members(nearest.row(i).begin(), nearest.row(i).end());
    members.push_back(i);
    const std::size_t size = members.size();
    Matrix<double> local = centred.select_rows(members).cast<double>();
    std::vector<double> mean(local.cols());
    for (std::size_t a = 0; a < size; ++a)
      compute::add_scaled(1 / static_cast<double>(size), local.row(a), mean);
    for (std::size_t a = 0; a < size; ++a) compute::add_scaled(-1, mean, local.row(a));
    Matrix<double> gram(size, size);
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < size; ++b) {
        gram(a, b) =
            std::transform_reduce(local.row(a).begin(), local.row(a).end(), local.row(b).begin(), 0.0);
      }
    }
    const Matrix<double> inverse = Cholesky(std::move(gram), gamma).inverse();
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < size; ++b)
        compute::add_scaled(inverse(a, b), local.row(b), weighted.row(members[a]));
    }
  }
  return combine(weighted.transposed(), data);
}

}  // namespace

std::vector<double> mcfs_scores(compute::View centred, std::size_t clusters, std::size_t count,
                                Monitor& monitor) {
  constexpr std::size_t together = 12;
  const Matrix<double> vectors = spectral_vectors(knn_graph(centred, neighbour_count).rows, clusters);
  std::vector<double> scores(centred.cols);
  for (std::size_t first = 0; first < clusters; first += together) {
    const std::size_t size = std::min(together, clusters - first);
    const auto share = [&](std::size_t done) {
      return static_cast<double>(done) / static_cast<double>(clusters);
    };
    Stage stage(monitor, share(first), share(first + size));
    const Matrix<double> coefficients = least_angle(
        centred, {size, vectors.cols(), vectors.flat().subspan(first * vectors.cols())}, count, stage);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < scores.size(); ++j)
        scores[j] = std::max(scores[j], std::abs(coefficients(i, j)));
    }
  }
  return scores;
}

std::vector<double> udfs_scores(const Matrix<float>& centred, std::size_t clusters, Monitor& monitor) {
  constexpr int max_iterations = 20;
  const Matrix<double> scatter = local_scatter(centred);
  std::vector<double> lengths(centred.cols(), 0.5);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    monitor.progress("reweighting", static_cast<double>(iteration) / max_iterations);
    Matrix<double> penalised = scatter;
    for (std::size_t j = 0; j < lengths.size(); ++j)
      penalised(j, j) += gamma / (2 * std::max(lengths[j], 1e-8));
    const Cholesky factor(std::move(penalised));  // the lowest eigenvectors are the inverse's leading ones
    const Matrix<double> vectors =
        leading_eigenvectors([&](const Matrix<double>& vector) { return factor.solve(vector); },
                             lengths.size(), {clusters, 1e-4, 60 + 4 * clusters});
    double change = 0;
    for (std::size_t j = 0; j < lengths.size(); ++j) {
      const std::vector<double> loadings = vectors.column(j);
      const double length =
          std::sqrt(std::transform_reduce(loadings.begin(), loadings.end(), loadings.begin(), 0.0));
      change = std::max(change, std::abs(length - std::exchange(lengths[j], length)));
    }
    if (change < 1e-3) break;
  }
  return lengths;
}

}  // namespace oncoloom::learn
