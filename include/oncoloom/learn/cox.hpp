#pragma once

#include <span>
#include <vector>

#include "oncoloom/stats/survival.hpp"

/// Cox's regression, for testing many predictors beside the same covariates.
namespace oncoloom::learn {

/// What a predictor is adjusted for.
struct Adjustment {
  Matrix<double> covariates;  ///< covariates x subjects, each with a spread of about one.
  std::vector<double> start;  ///< Their coefficients, from which each fit sets out.
};

/// Fits the covariates alone. Any that the others determine make no difference.
[[nodiscard]] Adjustment adjust_for(const stats::RiskSets& risk_sets, Matrix<double> covariates);

[[nodiscard]] stats::CoxFit cox(const stats::RiskSets& risk_sets, std::span<const double> predictor,
                                const Adjustment& adjustment = {});

}  // namespace oncoloom::learn
