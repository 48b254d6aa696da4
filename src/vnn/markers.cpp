#include "vnn/markers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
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

/// The work grows with the cube of the lesser of the cell lines and the drugs.
constexpr std::size_t max_side = 10000;
constexpr std::size_t drugs_at_once = 64;

using compute::Tensor;
using compute::View;

/// Scales each column's non-zero values to a mean of zero and a variance of one, and returns their
/// deviations.
std::vector<double> standardise(Matrix<float>& z) {
  std::vector<double> tested(z.cols());
  std::vector<double> means(z.cols());  // averaging repeated measurements can move a drug's a little
  std::vector<double> sds(z.cols());
  const auto for_each = [&](auto visit) {
    for (std::size_t cell = 0; cell < z.rows(); ++cell) {
      for (std::size_t d = 0; d < z.cols(); ++d) visit(z(cell, d), d);
    }
  };
  for_each([&](float residual, std::size_t d) {
    tested[d] += residual != 0 ? 1 : 0;
    means[d] += residual;
  });
  for (std::size_t d = 0; d < z.cols(); ++d) means[d] /= std::max(1.0, tested[d]);
  for_each([&](float& residual, std::size_t d) {
    residual -= static_cast<float>(means[d]) * (residual != 0 ? 1.0F : 0.0F);
    sds[d] += static_cast<double>(residual) * residual;
  });
  for (std::size_t d = 0; d < z.cols(); ++d) sds[d] = std::sqrt(sds[d] / std::max(1.0, tested[d]));
  for_each([&](float& residual, std::size_t d) {
    residual = sds[d] > 0 ? static_cast<float>(residual / sds[d]) : 0;
  });
  return sds;
}

/// out = a b, in blocks of rows that threads share.
void multiply_in_blocks(compute::Factor a, compute::Factor b, View out) {
  parallel_blocks(out.rows, 256, [&](std::size_t first, std::size_t count) {
    compute::multiply(
        {a.transpose ? a.view.col_range(first, count) : a.view.row_range(first, count), a.transpose}, b,
        out.row_range(first, count));
  });
}

/// Z (Z'Z / cells + noise_floor I)^-1, through whichever side of Z is the smaller.
Tensor whitened(View z) {
  const bool by_drug = z.cols <= z.rows;
  const std::size_t size = std::min(z.rows, z.cols);
  const Tensor square(size, size);
  multiply_in_blocks({z, by_drug}, {z, !by_drug}, square);
  Matrix<double> gram = compute::download(square).cast<double>();
  for (double& sum : gram.flat()) sum /= static_cast<double>(z.rows);
  compute::upload(learn::invert_with_ridge(std::move(gram), noise_floor).cast<float>().flat(), square);
  Tensor white(z.rows, z.cols);
  multiply_in_blocks(by_drug ? z : View(square), by_drug ? View(square) : z, white);
  return white;
}

/// For each of `genes`, the sum of its carriers' rows. The columns are centred, so it is a covariance.
Matrix<float> sums_over(const compute::SparseRows& carriers, compute::IndexView genes, View values) {
  const Tensor sums(genes.size, values.cols);
  compute::add_sparse_product(carriers, genes, values, sums);
  return compute::download(sums);
}

}  // namespace

MarkerSearch::MarkerSearch(const BitMatrix& genotypes, const Measured& measured)
    : carriers_(genotypes.transposed()), white_variances_(measured.drugs.size()) {
  Matrix<float> z = measured.residuals();
  drug_sds_ = standardise(z);
  standard_ = Tensor(std::exchange(z, {}));
  // Whitening stops general sensitivity, which every drug shares, from drowning out a marker of a few drugs.
  white_ = whitened(standard_);
  score_genes();
}

double MarkerSearch::bytes_for(std::size_t cells, std::size_t drugs) {
  const std::size_t side = std::min(cells, drugs);
  if (side > max_side) {
    throw InputError(
        fmt::format("a screen may have over {} cell lines or over {} drugs, but not both; this has {} and {}",
                    max_side, max_side, cells, drugs));
  }
  return static_cast<double>(2 * sizeof(float) * cells * drugs + 3 * sizeof(double) * side * side);
}

void MarkerSearch::score_genes() {
  const auto cells = static_cast<double>(standard_.rows);
  const compute::SparseRows carriers(carriers_);
  const compute::IndexBuffer genes(all_indices(carriers_.rows()));
  // For each block of drugs, what each gene explains, and then what chance would.
  Matrix<double> parts((standard_.cols + drugs_at_once - 1) / drugs_at_once, genes.size + 1);
  parallel_blocks(standard_.cols, drugs_at_once, [&](std::size_t first, std::size_t count) {
    const std::span<double> own = parts.row(first / drugs_at_once);
    const Matrix<float> plain = compute::download(standard_.col_range(first, count));
    const Matrix<float> white = compute::download(white_.col_range(first, count));
    const Matrix<float> plain_sums = sums_over(carriers, genes, Tensor(plain));
    const Matrix<float> white_sums = sums_over(carriers, genes, Tensor(white));
    for (std::size_t gene = 0; gene < genes.size; ++gene)
      own[gene] = dot(plain_sums.row(gene), white_sums.row(gene));
    own.back() = dot(plain.flat(), white.flat()) / cells;
    for (std::size_t cell = 0; cell < white.rows(); ++cell) {
      for (std::size_t d = 0; d < count; ++d)
        white_variances_[first + d] += white(cell, d) * white(cell, d) / cells;
    }
  });
  std::vector<double> explained(parts.cols());
  for (std::size_t block = 0; block < parts.rows(); ++block)
    compute::add_scaled(1, parts.row(block), explained);
  const double by_chance = explained.back();
  for (std::size_t gene = 0; gene < genes.size; ++gene) {
    const double count = compute::count_ones(carriers_.row(gene));
    const double squares = count * (1 - count / cells);
    scores_.push_back(squares > 0 && by_chance > 0
                          ? (explained[gene] / by_chance - squares) / (squares + score_carriers)
                          : not_available);
  }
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
  const compute::SparseRows listed(carriers);
  const compute::IndexBuffer all(all_indices(carriers.rows()));
  Matrix<double> moments = sums_over(listed, all, standard_).cast<double>();
  const Matrix<float> white = sums_over(listed, all, white_);
  for (std::size_t i = 0; i < carriers.rows(); ++i) {
    const double frequency = compute::count_ones(carriers.row(i)) / cells;
    markers.frequencies.push_back(static_cast<float>(frequency));
    for (std::size_t j = 0; j < carriers.rows(); ++j) {
      gram(i, j) = compute::count_shared(carriers.row(i), carriers.row(j)) -
                   frequency * compute::count_ones(carriers.row(j));
    }
    // noise_floor times the whitened responses is the part that few drugs share. Without it, each pattern is
    // damped by its share of noise, so similar drugs pool their evidence.
    for (std::size_t d = 0; d < white.cols(); ++d) {
      const double sum = white(i, d);
      const double by_chance = clear_z * clear_z * gram(i, i) * white_variances_[d];
      moments(i, d) -= noise_floor * (sum * sum > by_chance ? by_chance / sum : sum);
    }
  }
  markers.effects = learn::solve_with_ridge(std::move(gram), ridge, moments.transposed());
  for (std::size_t d = 0; d < drug_sds_.size(); ++d) {
    for (double& effect : markers.effects.row(d)) effect *= drug_sds_[d];
  }
  return markers;
}

}  // namespace oncoloom::vnn
