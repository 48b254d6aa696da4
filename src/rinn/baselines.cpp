#include "rinn/baselines.hpp"

#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/regression.hpp"

namespace oncoloom::rinn {

Matrix<double> fit_prevalence(const Cohort& cohort, const Indices& rows) {
  const Indices ones = cohort.deg.select_rows(rows).column_counts();
  Matrix<double> logits(cohort.genes(), 1);
  for (std::size_t gene = 0; gene < ones.size(); ++gene) {
    logits(gene, 0) = std::log((ones[gene] + 0.5) / (static_cast<double>(rows.size() - ones[gene]) + 0.5));
  }
  return logits;
}

Matrix<double> fit_baseline(const Cohort& cohort, const Indices& rows) {
  const std::size_t width = cohort.covariates.cols();
  if (width == 0) return fit_prevalence(cohort, rows);
  learn::Design design(std::vector<double>(1 + width, 0.1));
  for (std::size_t i = 0; i < cohort.size(); ++i) {
    design.add(0, 1);
    for (std::size_t j = 0; j < width; ++j) design.add(1 + j, cohort.covariates(i, j));
    design.end_row();
  }
  Matrix<double> coefficients(cohort.genes(), 1 + width);
  parallel_for(cohort.genes(), [&](std::size_t gene) {
    Indices outcome(cohort.size());
    for_each_one(cohort.deg_by_gene.row(gene), [&](Index i) { outcome[i] = 1; });
    std::ranges::copy(learn::fit_logistic(design, rows, outcome), coefficients.row(gene).begin());
  });
  return coefficients;
}

Matrix<float> linear_logits(const Cohort& cohort, const Indices& rows, const Matrix<double>& coefficients) {
  Matrix<float> logits(rows.size(), cohort.genes());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t gene = 0; gene < cohort.genes(); ++gene) {
      double logit = coefficients(gene, 0);
      for (std::size_t j = 1; j < coefficients.cols(); ++j) {
        logit += coefficients(gene, j) * cohort.covariates(rows[i], j - 1);
      }
      logits(i, gene) = static_cast<float>(logit);
    }
  }
  return logits;
}

}  // namespace oncoloom::rinn
