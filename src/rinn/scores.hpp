#pragma once

#include "rinn/cohort.hpp"

namespace oncoloom::rinn {

struct Scores {
  Score mean;
  std::vector<Score> by_gene;
};

/// Scores predictions for some of a cohort's rows against its truth.
class Scorer {
 public:
  /// `cohort` and `rows` must outlive it. `trapezoid` is for AUPR, in place of average precision.
  Scorer(const Cohort& cohort, const Indices& rows, bool trapezoid = false)
      : cohort_(cohort), rows_(rows), truth_(cohort.deg.select_rows(rows)), trapezoid_(trapezoid) {}

  /// `logits` is rows x genes.
  [[nodiscard]] Scores of_logits(std::string name, const Matrix<float>& logits) const;
  [[nodiscard]] Scores of_network(const Archive& model) const;
  /// Of what fit_baseline() or fit_prevalence() gave.
  [[nodiscard]] Scores of_coefficients(const Matrix<double>& coefficients) const;
  /// The covariates, if there are any, and then the prevalence. `baseline` is fit_baseline() of `seen`.
  [[nodiscard]] std::vector<Scores> of_baselines(const Indices& seen, const Matrix<double>& baseline) const;

 private:
  const Cohort& cohort_;
  const Indices& rows_;
  BitMatrix truth_;
  bool trapezoid_;
};

/// Each field's mean, over those that have it.
[[nodiscard]] Score average(std::string name, const std::vector<Score>& scores);

/// Says why some genes have no AUROC.
void report_unranked(const std::vector<Score>& by_gene, Monitor& monitor);

}  // namespace oncoloom::rinn
