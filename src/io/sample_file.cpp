#include <fmt/format.h>

#include <algorithm>

#include "io/matrix_body.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/io/annotations.hpp"

namespace oncoloom::io {
namespace {

/// HTSeq's and STAR's counts of the reads that no gene got.
bool is_statistic(std::string_view id) {
  return id.starts_with("__") || id == "N_unmapped" || id == "N_multimapping" || id == "N_noFeature" ||
         id == "N_ambiguous";
}

Index value_column(const Records& records, const std::string& wanted) {
  if (!wanted.empty()) return Labels{.source = records.source(), .features = records.header()}.column(wanted);
  for (const std::string_view usual : {"unstranded", "expectedcount", "numreads", "estcounts", "readcount"}) {
    if (const Index column = records.find_column(usual); column != absent) return column;
  }
  const Indices columns = find_body(records).value_fields;
  if (columns.size() > 1) {
    records.reject_row(fmt::format("expected one sample's values, found the columns {}",
                                   preview(pick(records.header(), columns), 6)),
                       "choose one with --column");
  }
  return columns.front();
}

}  // namespace

Table<double> read_sample_file(const Source& source, const std::string& column, Monitor& monitor) {
  Records first(source, Records::Layout::headerless, monitor);
  const bool bare = first.next() && first.fields().size() == 2 && first.try_number(1);
  Records records(source, bare ? Records::Layout::headerless : Records::Layout::table, monitor);
  const Index field = bare ? 1 : value_column(records, column);
  Table<double> table{{.source = source.name(), .samples = {source.name()}}};
  std::vector<double> values;
  while (records.next()) {
    if (is_statistic(records.fields()[0])) continue;
    records.require_fields(2, "a feature and its value");
    table.features.push_back(records.name(0));
    values.push_back(records.number(field));
  }
  if (values.empty()) throw InputError(source.name() + ": the file has no values");
  table.values = as_row(values);
  merge_repeats(table, monitor);
  return table;
}

}  // namespace oncoloom::io
