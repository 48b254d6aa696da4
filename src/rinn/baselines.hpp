#pragma once

#include "rinn/cohort.hpp"

/// What predicts without a network. Coefficients are genes x (1 + covariates), and logits rows x genes.
namespace oncoloom::rinn {

/// The log-odds of each gene's prevalence, kept finite by half a count.
[[nodiscard]] Matrix<double> fit_prevalence(const Cohort& cohort, const Indices& rows);

/// A lightly penalised logistic regression of each gene on the covariates; without any, the prevalence.
[[nodiscard]] Matrix<double> fit_baseline(const Cohort& cohort, const Indices& rows);

[[nodiscard]] Matrix<float> linear_logits(const Cohort& cohort, const Indices& rows,
                                          const Matrix<double>& coefficients);

}  // namespace oncoloom::rinn
