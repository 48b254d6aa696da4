#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "io/maf.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/io/tables.hpp"
#include "oncoloom/io/text_table.hpp"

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

/// Some fields of the current row, as a TextTable holds them.
std::string packed(const Records& records, const Indices& fields) {
  const std::span<const std::string_view> texts = records.fields();
  std::size_t size = fields.size();
  for (const Index i : fields) size += texts[i].size();
  std::string row(size, '\0');
  char* out = row.data();
  char all_bits = 0;
  for (const Index i : fields) {
    const std::string_view text = texts[i];
    if ((!text.empty() && text[0] >= '0' && text[0] <= '9') || !is_missing(text)) {
      for (const char c : text) all_bits |= * out++ = c;
    }
    ++out;
  }
  if ((all_bits & 0x80) != 0) {
    for (const Index i : fields) static_cast<void>(records.text(i));  // which refuses what is not UTF-8
  }
  return row;
}

/// Reads the ids, lines and rows. Returns each row's family id, if there is such a column.
Names read_rows(Records& records, Index id_column, Index family_column, const Indices& fields,
                TextTable& table) {
  struct Part {
    Names ids;
    Names families;
    Names rows;
    std::vector<std::size_t> lines;
  };
  std::vector<Part> parts = records.in_parts([&](Records& rows) {
    Part part;
    while (rows.next()) {
      part.ids.push_back(rows.name(id_column));
      if (family_column != absent) part.families.push_back(rows.text(family_column));
      part.rows.push_back(packed(rows, fields));
      part.lines.push_back(rows.line());
    }
    return part;
  });
  const auto all = [&]<class Items>(Items Part::* of) {
    std::size_t count = 0;
    for (const Part& part : parts) count += (part.*of).size();
    Items items;
    items.reserve(count);
    for (Part& part : parts) std::ranges::move(std::exchange(part.*of, {}), std::back_inserter(items));
    return items;
  };
  table.samples = all(&Part::ids);
  table.rows = all(&Part::rows);
  table.lines = all(&Part::lines);
  return all(&Part::families);
}

/// For each id, the first row that has it.
Indices first_rows(const Names& ids) {
  NameSlots seen;
  Indices firsts(ids.size());
  for (Index& first : firsts) first = seen.add_next(ids);
  return firsts;
}

/// Leaves the first row of each id, and the columns in which all its rows agree.
void merge_rows(TextTable& table, const Indices& firsts, Monitor& monitor) {
  std::vector<bool> varies(table.features.size());
  std::vector<std::string_view> first(varies.size());
  for (Index i = 0; i < firsts.size(); ++i) {
    table.for_each_cell(firsts[i], [&](std::size_t j, std::string_view text) { first[j] = text; });
    table.for_each_cell(
        i, [&](std::size_t j, std::string_view text) { varies[j] = varies[j] || text != first[j]; });
  }
  const Indices rows = indices_where(firsts.size(), [&](Index i) { return firsts[i] == i; });
  const Indices kept = indices_where(varies.size(), [&](Index j) { return !varies[j]; });
  monitor.dropped(fmt::format("columns of {} that vary within a case", table.source),
                  pick(table.features, other_indices(varies.size(), kept)));
  Names merged;
  for (const Index i : rows) {
    std::string& row = merged.emplace_back();
    table.for_each_cell(i, [&](std::size_t j, std::string_view text) {
      if (!varies[j]) row.append(text).push_back('\0');
    });
  }
  table.rows = std::move(merged);
  table.samples = pick(table.samples, rows);
  table.lines = pick(table.lines, rows);
  table.features = pick(table.features, kept);
  table.fields = pick(table.fields, kept);
}

void settle_ids(TextTable& table, const Names& families, Monitor& monitor) {
  Indices firsts = first_rows(table.samples);
  const auto first_repeat = [&] { return *std::ranges::mismatch(firsts, std::views::iota(Index{0})).in2; };
  if (first_repeat() < firsts.size() && !families.empty()) {  // PLINK's ids are distinct within a family
    for (std::size_t i = 0; i < families.size(); ++i)
      table.samples[i] = fmt::format("{} {}", families[i], table.samples[i]);
    firsts = first_rows(table.samples);
  }
  const Index repeat = first_repeat();
  if (repeat == firsts.size()) return;
  // The GDC's clinical.tsv has a row for each treatment of a case.
  if (!keyword(table.id_title).starts_with("case")) {
    throw InputError(fmt::format("{}:{}: the id \"{}\" is also on line {}", table.source, table.lines[repeat],
                                 table.samples[repeat], table.lines[firsts[repeat]]),
                     "rows are matched by id, so each must be there once");
  }
  merge_rows(table, firsts, monitor);
}

TextTable text_table_of(Records& records, Monitor& monitor) {
  const Names& header = records.header();
  const Index id_column = find_id_column(header);
  const Index family_column = records.find_column("fid");
  const Indices fields = indices_where(
      header.size(), [&](Index i) { return i != id_column && i != family_column && !header[i].empty(); });
  if (fields.empty()) records.reject_row("expected a column of sample ids and at least one more");

  TextTable table{{.source = records.source(), .features = pick(header, fields)}, header[id_column]};
  table.decimal_mark = records.decimal_mark();
  const NameIndex positions(header);
  for (const Index i : fields) {
    if (positions.find(header[i]) != i) records.reject(i, "a name that no other column has");
    table.fields.push_back(records.column_number(i));
  }
  const Names families = read_rows(records, id_column, family_column, fields, table);
  if (table.rows.empty()) throw InputError(table.source + ": the file has a header but no rows");
  settle_ids(table, families, monitor);
  monitor.note(fmt::format("{}: {} samples; columns {}", table.source, table.samples.size(),
                           preview(table.features, 6)));
  return table;
}

/// With empty cells.
Sheet sheet_like(Labels labels) {
  Sheet sheet{std::move(labels)};
  const std::size_t rows = sheet.samples.size();
  require_memory(static_cast<double>(rows * sheet.features.size() * (sizeof(std::string) + sizeof(double))),
                 fmt::format("{}, as a table of {} x {} texts,", sheet.source, rows, sheet.features.size()),
                 "keep only the columns that you need");
  sheet.columns.resize(sheet.features.size());
  for (Sheet::Column& column : sheet.columns) column = {Names(rows), std::vector<double>(rows)};
  return sheet;
}

Sheet sheet_of(const BinaryTable& table) {
  Sheet sheet = sheet_like(table);
  for (std::size_t j = 0; j < table.features.size(); ++j) {
    for (std::size_t i = 0; i < table.samples.size(); ++i) {
      sheet.columns[j].text[i].push_back(table.values(i, j) ? '1' : '0');
      sheet.columns[j].numbers[i] = table.values(i, j) ? 1 : 0;
    }
  }
  return sheet;
}

}  // namespace

Names TextTable::texts(Index col) const {
  Names found(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for_each_cell(i, [&](std::size_t j, std::string_view text) {
      if (j == col) found[i] = text;
    });
  }
  return found;
}

double TextTable::number(std::string_view text) const { return number_or_nan(text, decimal_mark); }

TextTable read_text_table(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  return text_table_of(records, monitor);
}

Sheet read_sheet(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) return sheet_of(read_maf(records, {}, monitor).table);
  TextTable table = text_table_of(records, monitor);
  Sheet sheet = sheet_like({table.source, std::move(table.samples), table.features});
  sheet.id_title = table.id_title;
  sheet.lines = std::move(table.lines);
  sheet.fields = table.fields;
  parallel_blocks(table.rows.size(), 64 + 100000 / (sheet.columns.size() + 1),
                  [&](std::size_t first, std::size_t count) {
                    for (std::size_t i = first; i < first + count; ++i) {
                      table.for_each_cell(i, [&](std::size_t j, std::string_view text) {
                        sheet.columns[j].text[i] = text;
                        sheet.columns[j].numbers[i] = table.number(text);
                      });
                    }
                  });
  return sheet;
}

}  // namespace oncoloom::io
