#pragma once

#include <map>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/ontology.hpp"
#include "oncoloom/io/source.hpp"

/// Ontologies as their publishers distribute them.
namespace oncoloom::io {

struct Obo {
  struct Term {
    std::string name;
    std::string name_space;
    Names parents;  ///< By is_a and part_of.
  };
  std::map<std::string, Term> terms;  ///< By id, without the obsolete.
  /// The current id for each alt_id, and for each obsolete term that has a replaced_by.
  std::map<std::string, std::string> current_ids;
};
[[nodiscard]] Obo read_obo(const Source& source);

/// The term and gene symbol of each line of a GAF 1 or 2, but for those qualified by NOT, and those with
/// one of the `excluded` evidence codes.
[[nodiscard]] std::vector<OntologyLinks::Link> read_gaf(const Source& source, const Names& excluded,
                                                        Monitor& monitor);

/// Lines of "parent child", as in Reactome's relations. A header may give them the other way round.
[[nodiscard]] std::vector<OntologyLinks::Link> read_parent_links(const Source& source, Monitor& monitor);

/// A GMT's set names by their second column, where Reactome has its ids. Values that repeat are left out.
[[nodiscard]] std::map<std::string, std::string> read_gmt_ids(const Source& source);

}  // namespace oncoloom::io
