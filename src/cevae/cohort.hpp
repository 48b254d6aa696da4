#pragma once

#include <memory>
#include <vector>

#include "oncoloom/cevae/estimate.hpp"

namespace oncoloom::cevae {

/// The samples, in id order, that have all of some outcomes. Outcomes that are missing for the same
/// samples share a cohort, and with it their propensities.
class Cohort {
 public:
  /// One for each pattern of missing outcomes.
  [[nodiscard]] static std::vector<Cohort> assemble(const Inputs& inputs, const Options& options,
                                                    Monitor& monitor);

  [[nodiscard]] const std::shared_ptr<const Names>& samples() const { return samples_; }
  [[nodiscard]] const Names& outcome_names() const { return outcome_names_; }
  [[nodiscard]] const Matrix<double>& outcomes() const { return outcomes_; }
  /// The genes to test, as columns of the mutation table.
  [[nodiscard]] const Indices& genes() const { return genes_; }

  [[nodiscard]] Indices treatment(Index gene) const;
  [[nodiscard]] Adjustment adjustment(Index gene) const;
  [[nodiscard]] Problem problem(Index gene, std::size_t outcome, bool with_burden) const;

 private:
  using Columns = std::vector<std::vector<double>>;

  void choose_genes(const BinaryTable& mutations, const Options& options);
  [[nodiscard]] Indices proxy_genes(Index gene) const;
  /// ln(1 + burden). A count first loses the mutations of `genes`.
  [[nodiscard]] std::vector<double> burden_beside(const Indices& genes) const;

  std::shared_ptr<const Names> samples_;
  Names outcome_names_;
  Matrix<double> outcomes_;  ///< outcomes x samples
  BitMatrix mutations_;
  std::vector<double> burden_;  ///< Empty for none.
  Columns covariates_;
  Columns proxies_;
  Indices common_;  ///< The genes mutated in at least 1%, most often first.
  Indices genes_;
};

}  // namespace oncoloom::cevae
