#pragma once

#include <map>
#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

/// Readers of lists, maps and calls that describe genes and samples.
namespace oncoloom::io {

struct MafOptions {
  /// The variant classes that count; by default the nine that change a protein.
  Names classes;
  bool pass_only = false;  ///< Leave out calls whose FILTER is neither PASS nor empty.
};

struct Maf {
  struct Count {
    std::size_t kept = 0;
    std::size_t dropped = 0;
  };
  /// Every sample of the file, by every gene with a call that counts; both in name order.
  BinaryTable table;
  std::map<std::string, Count> classes;
};

[[nodiscard]] Maf read_maf(const Source& source, const MafOptions& options, Monitor& monitor);

enum class Listing : unsigned char { samples, features };

/// Distinct names, in file order: one a line or all on one; the fitting column of a table, or the header
/// of a matrix; or a cBioPortal case list or gene panel.
[[nodiscard]] Names read_names(const Source& source, Listing listing, Monitor& monitor);

/// A GMT file; a table with a gene column, grouped by the column before or after it; or a list or a
/// cBioPortal gene panel, as one set. A set's genes are distinct and sorted.
[[nodiscard]] std::vector<GeneSet> read_gene_sets(const Source& source, Monitor& monitor);

/// New names by old, from the first two columns of a table such as a probe map, from the GDC's sample
/// sheet, or from HGNC's table.
/// There a previous symbol outranks an alias, an approved symbol is never renamed, and a name that leads
/// to several genes leads to none.
[[nodiscard]] std::map<std::string, std::string> read_name_map(const Source& source, Monitor& monitor);

/// One sample's values from HTSeq, featureCounts, STAR (as the GDC has it), RSEM, salmon or any file of
/// two columns, without their rows of statistics. An empty `column` takes the usual counts.
/// If the features are just `expected`, they are left empty: making the names would be much of the work.
[[nodiscard]] Table<double> read_sample_file(const Source& source, const std::string& column,
                                             const Names& expected, Monitor& monitor);

}  // namespace oncoloom::io
