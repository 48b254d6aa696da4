#include <fmt/format.h>

#include <algorithm>

#include "io/matrix_body.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/annotations.hpp"

namespace oncoloom::io {
namespace {

/// HTSeq's and STAR's counts of the reads that no gene got.
bool is_statistic(std::string_view id) {
  return id.starts_with("__") || is_summary_row(id) ||
         is_one_of(id, {"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"});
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

Table<double> read_sample_file(const Source& source, const std::string& column, const Names& expected,
                               Monitor& monitor) {
  Records records(
      source,
      [](std::string_view title) {
        return title.empty() || names_features(title) ||
               is_one_of(keyword(title), {"name", "id", "targetid", "count", "counts"});
      },
      monitor);
  const Index field = records.header().empty() ? 1 : value_column(records, column);
  Table<double> table{{.source = source.name(), .samples = {source.name()}}};
  std::vector<double> values;
  std::size_t as_expected = 0;
  while (records.next()) {
    const bool is_next = as_expected == values.size() && as_expected < expected.size() &&
                         records.fields()[0] == expected[as_expected];
    if (!is_next && is_statistic(records.fields()[0])) continue;
    records.require_fields(2, "a feature and its value");
    if (records.header().empty() && records.fields().size() > 2) {
      records.reject(2, "the end of the row",
                     "a file of more than two columns needs a header that starts with gene or gene_id");
    }
    if (is_next) {
      ++as_expected;
    } else {
      table.features.push_back(records.name(0));
    }
    values.push_back(records.number(field));
  }
  if (values.empty()) throw InputError(source.name() + ": the file has no values");
  if (!table.features.empty() || as_expected < expected.size()) {
    const auto same = std::span(expected).first(as_expected);
    table.features.insert(table.features.begin(), same.begin(), same.end());
  }
  table.values = as_row(values);
  return table;
}

}  // namespace oncoloom::io
