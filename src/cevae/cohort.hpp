#pragma once

#include <memory>
#include <vector>

#include "oncoloom/cevae/estimate.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cevae {

/// The samples, in id order, that have all of some outcomes. Outcomes that are missing for the same
/// samples share a cohort, and with it their propensities.
class Cohort {
 public:
  /// One for each pattern of missing outcomes. `inputs` must outlive them.
  [[nodiscard]] static std::vector<Cohort> assemble(const Inputs& inputs, const Options& options,
                                                    Monitor& monitor);

  [[nodiscard]] const std::shared_ptr<const Names>& samples() const { return samples_; }
  [[nodiscard]] const Names& outcome_names() const { return outcome_names_; }
  [[nodiscard]] const Matrix<double>& outcomes() const { return outcomes_; }
  [[nodiscard]] const Outcomes& prepared_outcomes() const { return prepared_; }
  [[nodiscard]] const stats::Ranks& ranks(std::size_t outcome) const { return ranks_[outcome]; }
  /// The genes to test, as columns of the mutation table.
  [[nodiscard]] const Indices& genes() const { return genes_; }
  [[nodiscard]] const std::string& gene_name(Index gene) const { return mutations_->features[gene]; }
  /// About the memory that screening a gene takes, or fitting its network.
  [[nodiscard]] double unit_bytes(const Options& options) const;

  [[nodiscard]] bool has_both_arms(Index gene) const;
  [[nodiscard]] Indices treatment(Index gene) const;
  [[nodiscard]] Adjustment adjustment(Index gene) const;
  [[nodiscard]] Problem problem(Index gene, std::size_t outcome, bool with_burden) const;

 private:
  using Columns = std::vector<std::vector<double>>;

  /// `by_name` has every gene.
  void choose_genes(const Indices& by_name, const Options& options);
  [[nodiscard]] BitMatrix proxy_genes(Index gene) const;
  /// ln(1 + burden). A count first loses the gene's mutation, and those in `others` if given.
  [[nodiscard]] std::vector<double> burden_beside(Index gene, const BitMatrix* others) const;

  std::shared_ptr<const Names> samples_;
  Names outcome_names_;
  Matrix<double> outcomes_;  ///< outcomes x samples
  Outcomes prepared_{Matrix<double>()};
  std::vector<stats::Ranks> ranks_;
  const BinaryTable* mutations_ = nullptr;
  Indices rows_;                ///< Of the mutations.
  std::vector<double> burden_;  ///< Empty for none.
  Columns covariates_;
  Columns proxies_;
  Indices common_;  ///< The genes that may be proxies, most mutated first.
  BitMatrix common_bits_;
  Indices genes_;
};

}  // namespace oncoloom::cevae
