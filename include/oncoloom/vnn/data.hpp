#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/ontology.hpp"
#include "oncoloom/core/pairs.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::vnn {

inline constexpr std::size_t max_pairs = 500'000'000;

/// The alterations other than mutation. Their features are named like "TP53:deletion".
inline constexpr std::array<std::string_view, 3> alteration_types = {"amplification", "deletion", "fusion"};

/// A feature's gene, and its type of alteration, which is empty for a mutation.
[[nodiscard]] std::string_view gene_of(std::string_view feature);
[[nodiscard]] std::string_view alteration_of(std::string_view feature);
/// The distinct genes of some features, in name order.
[[nodiscard]] Names genes_of(const Names& features);

/// Those that some of the cell lines have, but not all. No gradient would reach the others.
[[nodiscard]] Indices varying_genes(const BitMatrix& genotypes);

/// Adds the genes of `calls` as features of one of the alteration_types. Keeps the samples that both have.
void add_alterations(BinaryTable& genotypes, const BinaryTable& calls, std::string_view type,
                     Monitor& monitor);

/// A study's files, as they were read.
struct Inputs {
  OntologyLinks ontology;
  BinaryTable genotypes;
  std::optional<BinaryTable> fingerprints;
  Pairs responses;
  std::optional<Pairs> test;
};

/// Pairs, with a row of each matrix for each name.
struct Data : Pairs {
  BitMatrix genotypes;     ///< Cell lines x the ontology's genes.
  BitMatrix fingerprints;  ///< Drugs x bits; no bits without a drug branch.
  Indices unassayed;       ///< The genes, ascending, whose zeros only mean that the genotypes lack them.
};

/// Some pairs of a Data, grouped by drug and numbered among themselves.
struct Measured {
  Measured(const Data& data, const Indices& rows);

  /// Cell lines x drugs: the responses less their drug's mean, and zero where there is none.
  [[nodiscard]] Matrix<float> residuals() const;

  Indices cells;   ///< Those with a pair, ascending.
  Indices drugs;   ///< Likewise.
  Indices starts;  ///< Drug d has the entries from starts[d] up to starts[d + 1].
  Indices cases;   ///< For each entry, a position in `cells`.
  std::vector<float> responses;
  std::vector<double> drug_means;
  double mean = 0;
  double variance = 0;  ///< Around each drug's mean; if that is zero, around `mean`.
};

/// `rows`, sorted stably by their `owners`, of which there are `count`.
[[nodiscard]] Indices ordered_by(const Indices& owners, std::size_t count, const Indices& rows);

/// For each of `count` items, its position in `some`, or `absent`.
[[nodiscard]] Indices positions_in(const Indices& some, std::size_t count);

}  // namespace oncoloom::vnn
