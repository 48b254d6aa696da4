#include "oncoloom/learn/factorise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/rank_two.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/spectral.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t rank = 2;

/// Vectors here have one entry for each distinct row, and stand for the full-length vector that repeats it.
using Vectors = Matrix<double>;

class Collapsed {
 public:
  Collapsed(const Matrix<float>& matrix, std::span<const double> counts)
      : matrix_(matrix), counts_(counts), total_(std::reduce(counts.begin(), counts.end())) {}

  [[nodiscard]] std::size_t size() const { return counts_.size(); }
  [[nodiscard]] double count(std::size_t i) const { return counts_[i]; }

  [[nodiscard]] double dot(std::span<const double> x, std::span<const double> y) const {
    double sum = 0;
    for (std::size_t i = 0; i < size(); ++i) sum += counts_[i] * x[i] * y[i];
    return sum;
  }
  [[nodiscard]] double mean(std::span<const double> x) const {
    return std::inner_product(x.begin(), x.end(), counts_.begin(), 0.0) / total_;
  }

  /// The full matrix times each vector.
  [[nodiscard]] Vectors times(Vectors vectors) const {
    Vectors products(vectors.rows(), size());
    compute::dot_rows(matrix_, scaled(std::move(vectors), [](double count) { return count; }), products);
    return products;
  }

  [[nodiscard]] Vectors centred(Vectors vectors) const {
    for (std::size_t v = 0; v < vectors.rows(); ++v) {
      const double centre = mean(vectors.row(v));
      for (double& value : vectors.row(v)) value -= centre;
    }
    return vectors;
  }

  /// The leading eigenvectors of `apply`, of unit length when written out in full.
  [[nodiscard]] Vectors leading(const SymmetricOperator& apply, double tolerance) const {
    const auto root = [](double count) { return std::sqrt(count); };
    const auto inverse_root = [](double count) { return 1 / std::sqrt(count); };
    const auto symmetrised = [&](const Vectors& x) { return scaled(apply(scaled(x, inverse_root)), root); };
    return scaled(leading_eigenvectors(symmetrised, size(), {.rank = rank, .tolerance = tolerance}),
                  inverse_root);
  }

 private:
  template <class Factor>
  [[nodiscard]] Vectors scaled(Vectors vectors, Factor factor_of_count) const {
    for (std::size_t v = 0; v < vectors.rows(); ++v) {
      for (std::size_t i = 0; i < size(); ++i) vectors(v, i) *= factor_of_count(counts_[i]);
    }
    return vectors;
  }

  const Matrix<float>& matrix_;
  std::span<const double> counts_;
  double total_;
};

/// Boutsidis and Gallopoulos's start: the larger one-signed part of each singular pair, with its zeros
/// raised to the matrix's mean.
void start_nndsvda(const Collapsed& matrix, Vectors& w, Vectors& h) {
  h = matrix.leading([&](const Vectors& x) { return matrix.times(matrix.times(x)); }, 1e-7);
  w = matrix.times(h);
  Vectors ones(1, matrix.size());
  std::ranges::fill(ones.flat(), 1);
  const double mean = matrix.mean(matrix.times(ones).row(0)) / matrix.dot(ones.row(0), ones.row(0));
  for (std::size_t k = 0; k < rank; ++k) {
    const auto part = [&](const Vectors& of, double sign) {
      std::vector<double> values;
      for (const double value : of.row(k)) values.push_back(std::max(0.0, sign * value));
      return values;
    };
    const auto length = [&](const std::vector<double>& values) {
      return std::sqrt(matrix.dot(values, values));
    };
    const auto strength = [&](double sign) { return length(part(w, sign)) * length(part(h, sign)); };
    const double sign = strength(1) >= strength(-1) ? 1 : -1;
    const double wanted_length = std::sqrt(strength(sign));
    for (Vectors* factor : {&w, &h}) {
      const std::vector<double> values = part(*factor, sign);
      const double scale = wanted_length > 0 ? wanted_length / length(values) : 0;
      std::ranges::transform(values, factor->row(k).begin(),
                             [&](double value) { return value * scale < 1e-6 ? mean : value * scale; });
    }
  }
}

/// Coordinate descent on one factor, with the other held.
class Descent {
 public:
  Descent(const Collapsed& matrix, const Vectors& fixed, Vectors& free)
      : matrix_(matrix), free_(free), cross_(matrix.dot(fixed.row(0), fixed.row(1))) {
    for (std::size_t k = 0; k < rank; ++k) {
      curvature_[k] = matrix.dot(fixed.row(k), fixed.row(k));
      step_[k] = curvature_[k] > 0 ? 1 / curvature_[k] : 0;
    }
  }

  /// Updates both values of entry i, given the matrix's products with the fixed factor there.
  /// Returns the size of the projected gradient that it met.
  double update(std::size_t i, std::array<double, rank> products) {
    double violation = 0;
    for (std::size_t k = 0; k < rank; ++k) {
      const double gradient = curvature_[k] * free_(k, i) + cross_ * free_(1 - k, i) - products[k];
      violation += std::abs(free_(k, i) == 0 ? std::min(0.0, gradient) : gradient);
      free_(k, i) = std::max(0.0, free_(k, i) - gradient * step_[k]);
    }
    return matrix_.count(i) * violation;
  }

 private:
  const Collapsed& matrix_;
  Vectors& free_;
  double cross_;
  std::array<double, rank> curvature_{};
  std::array<double, rank> step_{};
};

/// One sweep over W and then H. An entry of W needs only its own row of the matrix, which then gives its
/// share of the product that H needs, so the matrix is read once.
double descend(const Collapsed& matrix, const Matrix<float>& values, Vectors& w, Vectors& h) {
  Matrix<float> weighted(rank, matrix.size());
  for (std::size_t k = 0; k < rank; ++k) {
    for (std::size_t i = 0; i < matrix.size(); ++i)
      weighted(k, i) = static_cast<float>(matrix.count(i) * h(k, i));
  }
  // Tiles of rows have their own sums, so that threads change nothing.
  constexpr std::size_t tile = 64 * compute::rank_two_rows;
  const std::size_t tiles = (matrix.size() + tile - 1) / tile;
  std::vector<Matrix<float>> shares(tiles);
  std::vector<double> violations(tiles);
  Descent of_w(matrix, h, w);
  parallel_blocks(matrix.size(), tile, [&](std::size_t start, std::size_t count) {
    Matrix<float>& share = shares[start / tile] = Matrix<float>(rank, matrix.size());
    double violation = 0;
    for (std::size_t first = start; first < start + count; first += compute::rank_two_rows) {
      compute::BlockPairs dots;
      compute::BlockPairs weights = {};
      compute::dot_pairs({values, first}, weighted, dots);
      for (std::size_t i = first; i < std::min(matrix.size(), first + compute::rank_two_rows); ++i) {
        violation += of_w.update(i, {dots[0][i - first], dots[1][i - first]});
        for (std::size_t k = 0; k < rank; ++k)
          weights[k][i - first] = static_cast<float>(matrix.count(i) * w(k, i));
      }
      compute::add_pairs({values, first}, weights, share);
    }
    violations[start / tile] = violation;
  });
  Matrix<float>& products = shares[0];
  for (const Matrix<float>& share : std::span(shares).subspan(1)) {
    std::ranges::transform(products.flat(), share.flat(), products.data(), std::plus());
  }
  double violation = std::accumulate(violations.begin(), violations.end(), 0.0);
  Descent of_h(matrix, w, h);
  for (std::size_t i = 0; i < matrix.size(); ++i)
    violation += of_h.update(i, {products(0, i), products(1, i)});
  return violation;
}

}  // namespace

Matrix<double> pca_scores(const Matrix<float>& symmetric, std::span<const double> counts) {
  const Collapsed matrix(symmetric, counts);
  const auto scores_of = [&](const Vectors& axes) { return matrix.centred(matrix.times(axes)); };
  return scores_of(matrix.leading([&](const Vectors& x) { return matrix.times(scores_of(x)); }, 1e-10));
}

Matrix<double> nmf_scores(const Matrix<float>& symmetric, std::span<const double> counts) {
  constexpr int max_iterations = 200;
  constexpr double tolerance = 1e-4;
  const Collapsed matrix(symmetric, counts);
  Vectors w;
  Vectors h;
  start_nndsvda(matrix, w, h);
  double first_violation = 0;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const double violation = descend(matrix, symmetric, w, h);
    if (iteration == 0) first_violation = violation;
    if (violation <= tolerance * first_violation) break;
  }
  return w;
}

}  // namespace oncoloom::learn
