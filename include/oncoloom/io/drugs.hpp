#pragma once

#include <map>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

/// Tables about drugs. Their columns are found by name under a header, and otherwise taken in order.
namespace oncoloom::io {

/// Names by id, from lines of "drug name", or from DrugCell's compound_names.
[[nodiscard]] std::map<std::string, std::string> read_drug_names(const Source& source, Monitor& monitor);

/// Each drug's target genes, in name order, from lines of "drug gene". A field may list several genes.
[[nodiscard]] std::vector<GeneSet> read_drug_targets(const Source& source, Monitor& monitor);

/// Measurements of pairs of drugs, such as DrugCombDB's or DrugComb's.
struct Synergy {
  Names scores;  ///< The columns whose names mention ZIP, Bliss, Loewe, HSA, synergy or score, in order.
  std::vector<std::pair<std::string, std::string>> drugs;
  Matrix<double> values;  ///< Measurements x scores; NaN where missing.
};
/// It needs a header.
[[nodiscard]] Synergy read_synergy(const Source& source, Monitor& monitor);

}  // namespace oncoloom::io
