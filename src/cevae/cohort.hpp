#pragma once

#include <vector>

#include "oncoloom/cevae/estimate.hpp"

namespace oncoloom::cevae {

/// The samples, in id order, that have all of some outcomes. Outcomes that are missing for the same
/// samples share a cohort, and with it their propensities.
class Cohort {
 public:
  /// One for each pattern of missing outcomes.
  [[nodiscard]] static std::vector<Cohort> assemble(const BinaryTable& mutations,
                                                    const Table<double>& outcomes, const Sheet* covariates,
                                                    const Options& options, Monitor& monitor);

  [[nodiscard]] const Names& outcome_names() const { return outcome_names_; }
  [[nodiscard]] const Matrix<double>& outcomes() const { return outcomes_; }
  /// The genes to test, as columns of the mutation table.
  [[nodiscard]] const Indices& genes() const { return genes_; }

  [[nodiscard]] Indices treatment(Index gene) const;
  /// Its first covariate is the standardised burden.
  [[nodiscard]] Adjustment adjustment(Index gene) const;
  [[nodiscard]] Problem problem(Index gene, std::size_t outcome, bool with_burden) const;

 private:
  void choose_genes(const BinaryTable& mutations, const Options& options);

  Names outcome_names_;
  Matrix<double> outcomes_;  ///< outcomes x samples
  BitMatrix mutations_;
  Matrix<double> covariates_;
  std::vector<bool> indicators_;  ///< Which covariates are 0/1.
  Indices common_;                ///< The genes mutated in at least 1%, most often first.
  Indices genes_;
};

}  // namespace oncoloom::cevae
