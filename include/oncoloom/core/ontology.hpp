#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/names.hpp"

namespace oncoloom {

/// A hierarchy as a file lists it.
struct OntologyLinks {
  struct Link {
    std::string term;
    std::string member;
  };
  std::string source;          ///< For messages.
  std::vector<Link> children;  ///< A term and a term below it.
  std::vector<Link> genes;     ///< A term and a gene annotated to it.
};

/// The same by number. It may have cycles, several roots, and terms without a gene.
struct NumberedLinks {
  Names terms;                       ///< In name order.
  Names genes;                       ///< Likewise; each is annotated to some term.
  std::vector<Indices> children;     ///< For each term, each once.
  std::vector<Indices> annotations;  ///< For each term, ascending.

  /// Repeated links count once. Throws InputError if there is no gene.
  [[nodiscard]] static NumberedLinks of(const OntologyLinks& links);
};

/// A directed acyclic graph of terms with one root, and a gene somewhere below every term.
/// Children come before their parents, so the root is last. build() orders terms by height and then by name.
struct Ontology {
  Names terms;
  Names genes;                       ///< In name order; each is annotated to some term.
  std::vector<Indices> children;     ///< For each term, ascending.
  std::vector<Indices> annotations;  ///< For each term, its own genes, ascending.

  /// Terms with no gene below them are left out.
  /// Throws InputError, naming the terms, for a cycle or several roots.
  [[nodiscard]] static Ontology build(const OntologyLinks& links);
  [[nodiscard]] static Ontology build(NumberedLinks links, const std::string& source);

  /// From the root down.
  [[nodiscard]] OntologyLinks links() const;
  /// Terms x genes: those at or below each term.
  [[nodiscard]] BitMatrix genes_below() const;
  /// With only the genes `kept`, which ascend, and the terms above them. The root always stays.
  [[nodiscard]] Ontology with_genes(const Indices& kept) const;
};

}  // namespace oncoloom
