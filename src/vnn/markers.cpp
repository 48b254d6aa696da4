#include "vnn/markers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/solve.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "vnn/vectors.hpp"

namespace oncoloom::vnn {
namespace {

/// A pattern over the drugs with less variance than this many drugs have is mostly noise.
constexpr double noise_floor = 3;
/// The number of carriers at which a gene's score counts by half, and its effects likewise.
constexpr double score_carriers = 20;
constexpr double ridge = 100;
/// What is peculiar to one drug counts towards a gene's effect only beyond so many standard errors.
constexpr double clear_z = 3;

/// Z (Z'Z / cells + noise_floor I)^-1, through whichever side of Z is the smaller.
Matrix<double> whitened(const Matrix<float>& z) {
  const compute::Tensor values(z);
  const bool by_drug = z.cols() <= z.rows();
  const std::size_t size = std::min(z.rows(), z.cols());
  const compute::Tensor product(size, size);
  compute::multiply({values, by_drug}, {values, !by_drug}, product);
  Matrix<double> gram = compute::download(product).cast<double>();
  for (double& sum : gram.flat()) sum /= static_cast<double>(z.rows());
  if (by_drug) return learn::solve_with_ridge(std::move(gram), noise_floor, z.cast<double>());
  return learn::solve_with_ridge(std::move(gram), noise_floor, z.transposed().cast<double>()).transposed();
}

/// The sum of the rows of `values` that `cells` has. Their columns are centred, so it is a covariance.
void sum_over(std::span<const Word> cells, const Matrix<double>& values, std::span<double> sums) {
  std::ranges::fill(sums, 0.0);
  for_each_one(cells, [&](Index cell) { compute::add_scaled(1, values.row(cell), sums); });
}

}  // namespace

MarkerSearch::MarkerSearch(const BitMatrix& genotypes, const Measured& measured)
    : carriers_(genotypes.transposed()) {
  Matrix<float> z = measured.residuals().transposed();
  for (std::size_t d = 0; d < z.rows(); ++d) {
    // Averaging repeated measurements can move a drug's mean a little.
    const auto tested = static_cast<double>(std::ranges::count_if(z.row(d), [](float r) { return r != 0; }));
    const double mean = std::accumulate(z.row(d).begin(), z.row(d).end(), 0.0) / std::max(1.0, tested);
    double squares = 0;
    for (float& residual : z.row(d)) {
      if (residual != 0) residual -= static_cast<float>(mean);
      squares += static_cast<double>(residual) * residual;
    }
    const double sd = drug_sds_.emplace_back(std::sqrt(squares / std::max(1.0, tested)));
    for (float& residual : z.row(d)) residual = sd > 0 ? static_cast<float>(residual / sd) : 0;
  }
  z = z.transposed();

  // Whitening stops general sensitivity, which every drug shares, from drowning out a marker of a few drugs.
  const Matrix<double> white = whitened(z);
  standard_ = z.cast<double>();
  const auto cells = static_cast<double>(z.rows());
  const double by_chance = dot(standard_.flat(), white.flat()) / cells;
  std::vector<double> plain_sum(z.cols());
  std::vector<double> white_sum(z.cols());
  for (std::size_t gene = 0; gene < carriers_.rows(); ++gene) {
    sum_over(carriers_.row(gene), standard_, plain_sum);
    sum_over(carriers_.row(gene), white, white_sum);
    const double count = compute::count_ones(carriers_.row(gene));
    const double squares = count * (1 - count / cells);
    scores_.push_back(squares > 0 && by_chance > 0
                          ? (dot(plain_sum, white_sum) / by_chance - squares) / (squares + score_carriers)
                          : not_available);
  }
  // Without this part, each pattern is damped by its share of noise, so similar drugs pool their evidence.
  peculiar_ = Matrix<double>(z.rows(), z.cols());
  compute::add_scaled(noise_floor, white.flat(), peculiar_.flat());
}

std::vector<double> MarkerSearch::standard_scores() const {
  constexpr double limit = 6;
  std::vector<double> known = scores_;
  std::erase_if(known, [](double score) { return std::isnan(score); });
  const double mean = stats::mean(known);
  const double sd = stats::standard_deviation(known);
  std::vector<double> standard = scores_;
  for (double& score : standard)
    score = std::isnan(score) || !(sd > 0) ? 0 : std::min(limit, (score - mean) / sd);
  return standard;
}

Markers MarkerSearch::fit(const Indices& candidates, std::size_t most) const {
  Markers markers{largest(scores_, most, candidates)};
  std::ranges::sort(markers.genes);
  const BitMatrix carriers = carriers_.select_rows(markers.genes);
  const auto cells = static_cast<double>(carriers.cols());
  Matrix<double> gram(carriers.rows(), carriers.rows());
  Matrix<double> moments(carriers.rows(), drug_sds_.size());
  std::vector<double> peculiar(drug_sds_.size());
  std::vector<double> variances(drug_sds_.size());
  for (std::size_t cell = 0; cell < peculiar_.rows(); ++cell) {
    for (std::size_t d = 0; d < variances.size(); ++d)
      variances[d] += std::pow(peculiar_(cell, d), 2) / cells;
  }
  for (std::size_t i = 0; i < carriers.rows(); ++i) {
    const double frequency = compute::count_ones(carriers.row(i)) / cells;
    markers.frequencies.push_back(static_cast<float>(frequency));
    for (std::size_t j = 0; j < carriers.rows(); ++j) {
      gram(i, j) = compute::count_shared(carriers.row(i), carriers.row(j)) -
                   frequency * compute::count_ones(carriers.row(j));
    }
    sum_over(carriers.row(i), standard_, moments.row(i));
    sum_over(carriers.row(i), peculiar_, peculiar);
    for (std::size_t d = 0; d < peculiar.size(); ++d) {
      const double by_chance = clear_z * clear_z * gram(i, i) * variances[d];
      const double square = peculiar[d] * peculiar[d];
      moments(i, d) -= square > by_chance ? peculiar[d] * by_chance / square : peculiar[d];
    }
  }
  markers.effects = learn::solve_with_ridge(std::move(gram), ridge, moments.transposed());
  for (std::size_t d = 0; d < drug_sds_.size(); ++d) {
    for (double& effect : markers.effects.row(d)) effect *= drug_sds_[d];
  }
  return markers;
}

}  // namespace oncoloom::vnn
