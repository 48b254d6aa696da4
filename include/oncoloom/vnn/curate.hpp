#pragma once

#include <map>
#include <optional>

#include "oncoloom/core/table.hpp"
#include "oncoloom/io/ontologies.hpp"

/// From a published ontology, or from gene sets, to a hierarchy that a network can be wired like.
namespace oncoloom::vnn {

/// The terms of one namespace, or with "all" of every one, and the genes annotated to them. With "auto" that
/// is biological_process if the file has it, and otherwise all. Annotations to unknown terms are reported.
[[nodiscard]] OntologyLinks annotate(const io::Obo& obo, const std::vector<OntologyLinks::Link>& annotations,
                                     const std::string& name_space, Monitor& monitor);

/// Links each set to its genes, and to the sets that `parents` puts below it. Those name the sets, or their
/// `ids`. Throws InputError if they name none.
[[nodiscard]] OntologyLinks link_sets(const std::vector<GeneSet>& sets,
                                      std::vector<OntologyLinks::Link> parents,
                                      const std::map<std::string, std::string>& ids, Monitor& monitor);

/// Keeps only the links to `genes`, and reports both the other genes and those that no term has.
/// Throws InputError if none is left.
void restrict_genes(OntologyLinks& links, const Names& genes, Monitor& monitor);

struct CurationOptions {
  /// The fewest genes at or below a term.
  std::size_t min_genes = 10;
  /// The fewest that a term must have beyond those of its largest child.
  std::size_t min_distinct = 5;
  /// The most links from the root down to a leaf; zero is any number.
  std::size_t max_height = 0;
  /// First puts each term below every term that has all its genes. Of two with the same genes, the later name
  /// is above.
  bool by_containment = false;

  /// DrugCell's.
  [[nodiscard]] static CurationOptions paper() {
    return {.min_genes = 10, .min_distinct = 30, .max_height = 5};
  }
};

/// Joins several roots under one, and from the leaves up removes each term that fails a threshold, handing
/// its genes and children to its parents. No link remains that a longer way down implies. Throws InputError,
/// naming the terms, for a cycle.
[[nodiscard]] Ontology curate(const OntologyLinks& links, const CurationOptions& options, Monitor& monitor);

}  // namespace oncoloom::vnn
