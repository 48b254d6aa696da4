#include <fmt/core.h>

#include <algorithm>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {
namespace {

/// PLINK's IID; else a column named for samples, preferring samples to patients; else the first.
Index find_id_column(const Records& records) {
  for (const std::string_view word : {"iid", "sample", "sampleid"}) {
    if (const Index column = records.find_column(word); column != absent) return column;
  }
  const Names& header = records.header();
  const auto named = std::ranges::find_if(header, names_samples);
  return header[0].empty() || named == header.end() ? 0 : static_cast<Index>(named - header.begin());
}

/// Whether a PLINK-style file needs its family ids to tell samples apart.
bool repeats_ids(const Source& source, Index id_column) {
  Monitor silent;
  Records records(source, Records::Layout::table, silent);
  Names ids;
  while (records.next()) ids.emplace_back(records.fields()[id_column]);
  return distinct(ids).size() < ids.size();
}

}  // namespace

Sheet read_sheet(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  const Names& header = records.header();
  const Index id_column = find_id_column(records);
  const Index family_column = records.find_column("fid");
  const bool with_family = family_column != absent && repeats_ids(source, id_column);
  const Indices fields = indices_where(
      header.size(), [&](Index i) { return i != id_column && i != family_column && !header[i].empty(); });
  if (fields.empty()) records.reject_row("expected a column of sample ids and at least one more");

  Sheet sheet{{.source = source.name(), .features = pick(header, fields)}};
  const NameIndex positions(header);
  for (const Index i : fields) {
    if (positions.find(header[i]) != i) records.reject(i, "a name that no other column has");
    sheet.fields.push_back(records.column_number(i));
  }
  sheet.columns.resize(fields.size());
  UniqueIds samples;
  while (records.next()) {
    samples.add((with_family ? records.name(family_column) + " " : "") + records.name(id_column), records);
    sheet.lines.push_back(records.line());
    for (std::size_t j = 0; j < fields.size(); ++j) {
      sheet.columns[j].text.push_back(is_missing(records.fields()[fields[j]]) ? "" : records.text(fields[j]));
      sheet.columns[j].numbers.push_back(records.try_number(fields[j]).value_or(not_available));
    }
  }
  if (samples.size() == 0) throw InputError(source.name() + ": the file has a header but no rows");
  sheet.samples = samples.take();
  monitor.note(fmt::format("{}: {} samples; columns {}", sheet.source, sheet.samples.size(),
                           preview(sheet.features, 6)));
  return sheet;
}

}  // namespace oncoloom::io
