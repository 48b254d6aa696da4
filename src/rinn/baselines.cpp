#include "rinn/baselines.hpp"

#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/regression.hpp"

namespace oncoloom::rinn {
namespace {

using learn::abreast;

/// The intercept and the first `width` - 1 covariates of some rows.
learn::Design design_of(const Cohort& cohort, const Indices& rows, std::size_t width) {
  learn::Design design(std::vector<double>(width, 0.1));
  for (const Index i : rows) {
    design.add(0, 1);
    for (std::size_t j = 1; j < width; ++j) design.add(j, cohort.covariates(i, j - 1));
    design.end_row();
  }
  return design;
}

}  // namespace

Matrix<double> fit_prevalence(const Cohort& cohort, const Indices& rows) {
  Indices ones(cohort.deg.words().cols() * word_bits);
  for (const Index i : rows) compute::add_bits(cohort.deg.row(i), ones);
  Matrix<double> logits(cohort.genes(), 1);
  for (std::size_t gene = 0; gene < cohort.genes(); ++gene) {
    logits(gene, 0) = std::log((ones[gene] + 0.5) / (static_cast<double>(rows.size() - ones[gene]) + 0.5));
  }
  return logits;
}

Matrix<double> fit_baseline(const Cohort& cohort, const Indices& rows) {
  if (cohort.covariates.cols() == 0) return fit_prevalence(cohort, rows);
  const learn::Design design = design_of(cohort, rows, 1 + cohort.covariates.cols());
  Matrix<double> coefficients(cohort.genes(), design.cols());
  parallel_blocks(cohort.genes(), abreast, [&](std::size_t first, std::size_t count) {
    compute::BinaryOutcomes outcomes{std::vector<compute::Lanes>(rows.size(), (1U << count) - 1)};
    for (const Index i : rows) {
      outcomes.ones.push_back(
          static_cast<compute::Lanes>(cohort.deg.row(i)[first / word_bits] >> (first % word_bits)));
    }
    const Matrix<double> fitted = learn::fit_logistic(design, outcomes);
    for (std::size_t k = 0; k < count; ++k) {
      std::ranges::copy(fitted.column(k), coefficients.row(first + k).begin());
    }
  });
  return coefficients;
}

Matrix<float> linear_logits(const Cohort& cohort, const Indices& rows, const Matrix<double>& coefficients) {
  const learn::Design design = design_of(cohort, rows, coefficients.cols());
  Matrix<float> logits(rows.size(), cohort.genes());
  parallel_blocks(cohort.genes(), 4 * abreast, [&](std::size_t first, std::size_t count) {
    Indices genes(compute::padded_abreast(count));
    for (std::size_t k = 0; k < count; ++k) genes[k] = static_cast<Index>(first + k);
    const Matrix<double> block = design.predict(coefficients.select_rows(genes).transposed());
    for (std::size_t i = 0; i < rows.size(); ++i) std::copy_n(block.row(i).data(), count, &logits(i, first));
  });
  return logits;
}

}  // namespace oncoloom::rinn
