#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/maf.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {
namespace {

Index find_id_column(const Names& header) {
  const Index named = find_sample_column(header);
  // Row names outrank a column such as "patient", which may repeat.
  return named == absent || (header[0].empty() && !keyword(header[named]).ends_with("id") &&
                             keyword(header[named]) != "sample")
             ? 0
             : named;
}

/// Whether a PLINK-style file needs its family ids to tell samples apart.
bool repeats_ids(const Source& source, Index id_column) {
  Monitor silent;
  Records records(source, Records::Layout::table, silent);
  Names ids;
  while (records.next()) ids.emplace_back(records.fields()[id_column]);
  return distinct(ids).size() < ids.size();
}

Sheet sheet_of(const BinaryTable& table) {
  Sheet sheet{table};
  for (std::size_t j = 0; j < table.features.size(); ++j) {
    Sheet::Column& column = sheet.columns.emplace_back();
    for (std::size_t i = 0; i < table.samples.size(); ++i) {
      column.text.emplace_back(table.values(i, j) ? "1" : "0");
      column.numbers.push_back(table.values(i, j) ? 1 : 0);
    }
  }
  return sheet;
}

void drop_columns(Sheet& sheet, const std::set<Index>& unwanted) {
  const Indices kept = indices_where(sheet.columns.size(), [&](Index j) { return !unwanted.contains(j); });
  sheet.features = pick(sheet.features, kept);
  sheet.columns = pick(sheet.columns, kept);
  sheet.fields = pick(sheet.fields, kept);
}

}  // namespace

Sheet read_sheet(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) return sheet_of(read_maf(records, {}, monitor).table);
  const Names& header = records.header();
  const Index id_column = find_id_column(header);
  const Index family_column = records.find_column("fid");
  const bool with_family = family_column != absent && repeats_ids(source, id_column);
  // The GDC's clinical.tsv has a row for each treatment of a case.
  const bool may_repeat = keyword(header[id_column]).starts_with("case");
  const Indices fields = indices_where(
      header.size(), [&](Index i) { return i != id_column && i != family_column && !header[i].empty(); });
  if (fields.empty()) records.reject_row("expected a column of sample ids and at least one more");

  Sheet sheet{{.source = source.name(), .features = pick(header, fields)}, header[id_column]};
  const NameIndex positions(header);
  for (const Index i : fields) {
    if (positions.find(header[i]) != i) records.reject(i, "a name that no other column has");
    sheet.fields.push_back(records.column_number(i));
  }
  sheet.columns.resize(fields.size());
  UniqueIds samples;
  std::set<Index> varying;
  while (records.next()) {
    std::string id = (with_family ? records.name(family_column) + " " : "") + records.name(id_column);
    const Index earlier = may_repeat ? samples.find(id) : absent;
    if (earlier == absent) {
      samples.add(std::move(id), records);
      sheet.lines.push_back(records.line());
    }
    for (Index j = 0; j < fields.size(); ++j) {
      std::string text = is_missing(records.fields()[fields[j]]) ? "" : records.text(fields[j]);
      if (earlier == absent) {
        sheet.columns[j].text.push_back(std::move(text));
        sheet.columns[j].numbers.push_back(records.try_number(fields[j]).value_or(not_available));
      } else if (text != sheet.columns[j].text[earlier]) {
        varying.insert(j);
      }
    }
  }
  if (samples.size() == 0) throw InputError(source.name() + ": the file has a header but no rows");
  sheet.samples = samples.take();
  monitor.note(fmt::format("{}: {} samples; columns {}", sheet.source, sheet.samples.size(),
                           preview(sheet.features, 6)));
  if (!varying.empty()) {
    monitor.dropped(fmt::format("columns of {} that vary within a case", sheet.source),
                    pick(sheet.features, Indices(varying.begin(), varying.end())));
    drop_columns(sheet, varying);
  }
  return sheet;
}

}  // namespace oncoloom::io
