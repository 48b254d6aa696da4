#pragma once

#include <span>
#include <string>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/ontology.hpp"
#include "oncoloom/core/table.hpp"

/// What pruning has left, and how far to trust it.
namespace oncoloom::vnn {

/// How often each term and gene survived when the pruning was repeated.
struct Stability {
  struct Counts {
    Names names;  ///< Those that ever survived, in order.
    Indices counts;
  };
  std::size_t prunings = 0;
  Counts terms;
  Counts genes;

  /// The share of the prunings that kept a name; NaN with fewer than two.
  [[nodiscard]] double frequency(const Counts& counts, const std::string& name) const;

  /// Each of `prunings` has the lists "terms" and "genes".
  [[nodiscard]] static Stability count(std::span<const Archive> prunings);
  /// Empty for a model that has none.
  [[nodiscard]] static Stability load(const Archive& model);
  void store(Archive& model) const;
};

/// Genes that are altered in exactly the same training cell lines. No model can tell them apart, so
/// whichever survives stands for all.
struct GeneGroups {
  Names genes;       ///< In order: the survivors, and all that are identical to one.
  Indices groups;    ///< For each, from 1.
  Indices carriers;  ///< For each, the training cell lines in which it is altered.

  /// The position of a gene, or `absent`.
  [[nodiscard]] Index position(const std::string& gene) const;
  /// The number of genes in each group, by its number.
  [[nodiscard]] Indices sizes() const;

  /// `genotypes` has a column for each of `all`, which are in order.
  [[nodiscard]] static GeneGroups find(const Names& all, const BitMatrix& genotypes, const Names& survivors);
  /// Empty for a model that has none.
  [[nodiscard]] static GeneGroups load(const Archive& model);
  void store(Archive& model) const;
};

/// The same terms, with one gene for all its types of alteration.
[[nodiscard]] Ontology by_gene(const Ontology& ontology);
/// For each term, the number of such genes at or below it.
[[nodiscard]] Indices count_genes_below(const Ontology& ontology);

/// For each term, or only each leaf, the genes at or below it, whatever their type of alteration.
/// The sets run from the root down, and none is empty.
[[nodiscard]] std::vector<GeneSet> term_sets(const Ontology& ontology, bool leaves_only);

}  // namespace oncoloom::vnn
