#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/maf.hpp"
#include "io/matrix_body.hpp"
#include "io/matrix_market.hpp"
#include "io/orientation.hpp"
#include "io/row_store.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {
namespace {

/// Reads a matrix's labels, and calls read_row(fields) with `records` on each row of values.
template <class ReadRow>
Axes scan(Records& records, Monitor& monitor, ReadRow read_row) {
  const Body body = find_body(records);
  const Names& header = records.header();
  Axes axes{
      .corner = header[body.id_field], .columns = pick(header, body.value_fields), .format = body.format};
  axes.header_line = records.line();
  for (const Index i : body.value_fields) axes.column_numbers.push_back(records.column_number(i));
  for (std::size_t i = 0; i < body.annotation_rows; ++i) records.next();
  Names summaries;
  while (records.next()) {
    const std::string_view id = records.fields()[body.id_field];
    if (axes.rows.empty() && keyword(id) == "compositeelementref") {
      axes.format = "Firehose";  // its header has a second line
    } else if (is_summary_row(id)) {
      summaries.emplace_back(id);
    } else {
      for (const Index i : body.text_fields) {
        if (records.try_number(i)) {
          records.reject(i, "text, as in the rows above", "write NA where a number is missing");
        }
      }
      // cBioPortal leaves out the symbol of a gene that has only an Entrez id.
      axes.rows.push_back(records.name(id.empty() && body.format == "cBioPortal" ? 1 : body.id_field));
      axes.lines.push_back(records.line());
      read_row(body.value_fields);
    }
  }
  if (axes.rows.empty()) throw InputError(records.source() + ": the file has a header but no rows");
  if (body.rows && *body.rows != axes.rows.size()) {
    throw InputError(fmt::format("{}:2: {} rows are promised, but {} follow", records.source(), *body.rows,
                                 axes.rows.size()));
  }
  monitor.dropped(fmt::format("columns of text in {}", records.source()), pick(header, body.text_fields));
  monitor.dropped(fmt::format("summary rows of {}", records.source()), summaries);
  return axes;
}

void require_distinct_samples(const Axes& axes, bool in_columns, const std::string& source) {
  const Names& ids = in_columns ? axes.columns : axes.rows;
  const NameIndex index(ids);
  for (Index i = 0; i < ids.size(); ++i) {
    const Index first = index.find(ids[i]);
    if (first == i) continue;
    throw InputError(
        in_columns ? fmt::format("{}:{}: column {}: the sample \"{}\" is also in column {}", source,
                                 axes.header_line, axes.column_numbers[i], ids[i], axes.column_numbers[first])
                   : fmt::format("{}:{}: the sample \"{}\" is also on line {}", source, axes.lines[i], ids[i],
                                 axes.lines[first]),
        "samples are matched by id, so each must be there once");
  }
}

/// Moves the labels into `labels`, and says whether the values must be transposed to match.
bool label(Axes axes, const Source& source, const Hints& hints, Monitor& monitor, Labels& labels) {
  const auto orientation = orient(axes, hints);
  if (!orientation) {
    throw InputError(fmt::format("{}: cannot tell whether the samples are the rows ({}) or the columns ({})",
                                 source.name(), preview(axes.rows), preview(axes.columns)),
                     "give --samples-in rows or --samples-in columns");
  }
  const bool in_columns = orientation->samples_in == SamplesIn::columns;
  require_distinct_samples(axes, in_columns, source.name());
  if (in_columns) std::swap(axes.rows, axes.columns);
  labels = {source.name(), std::move(axes.rows), std::move(axes.columns)};
  monitor.note(fmt::format("{}: {} samples x {} features; samples in {}, {}", labels.source,
                           labels.samples.size(), labels.features.size(), in_columns ? "columns" : "rows",
                           orientation->reason));
  return in_columns;
}

}  // namespace

template <class T>
Table<T> read_table(const Source& source, const Hints& hints, Monitor& monitor) {
  if (is_matrix_market(source)) {
    Table<T> table = read_matrix_market<T>(source);
    monitor.note(fmt::format("{}: {} samples x {} features; samples in columns, as Cell Ranger has them",
                             table.source, table.samples.size(), table.features.size()));
    return table;
  }
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) return as_numbers<T>(read_maf(records, {}, monitor).table);
  RowStore<T> store;
  Axes axes = scan(records, monitor, [&](const Indices& fields) {
    T* value = store.add_row(fields.size()).data();
    for (const Index i : fields) {
      const double number = records.number(i);
      if (std::abs(number) > std::numeric_limits<T>::max()) records.reject(i, "a number below 3.4e38");
      *value++ = static_cast<T>(number);
    }
  });
  Table<T> table;
  const bool transpose = label(std::move(axes), source, hints, monitor, table);
  table.values = store.take(transpose);
  if (!hints.keep_repeats) merge_repeats(table, monitor);
  return table;
}
template Table<float> read_table(const Source&, const Hints&, Monitor&);
template Table<double> read_table(const Source&, const Hints&, Monitor&);

BinaryTable read_binary_table(const Source& source, const Hints& hints, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) return read_maf(records, {}, monitor).table;
  std::vector<Word> words;
  Axes axes = scan(records, monitor, [&](const Indices& fields) { records.append_bits(fields, words); });
  BitMatrix values(axes.rows.size(), axes.columns.size(), words);
  BinaryTable table;
  const bool transpose = label(std::move(axes), source, hints, monitor, table);
  table.values = transpose ? values.transposed() : std::move(values);
  merge_repeats(table, monitor);
  return table;
}

bool has_samples_in_columns(const Source& source, const Hints& hints) {
  if (is_matrix_market(source)) return true;
  Monitor silent;
  Records records(source, Records::Layout::table, silent);
  if (is_maf(records)) return false;
  const Body body = find_body(records);
  Axes axes{.corner = records.header()[body.id_field],
            .columns = pick(records.header(), body.value_fields),
            .format = body.format};
  while (records.next()) axes.rows.emplace_back(records.fields()[body.id_field]);
  const auto orientation = orient(axes, hints);
  return orientation && orientation->samples_in == SamplesIn::columns;
}

Names possible_samples(const Source& source) {
  if (is_matrix_market(source)) return {};
  Monitor silent;
  Records records(source, Records::Layout::table, silent);
  if (is_maf(records)) return read_maf(records, {}, silent).table.samples;
  Axes axes = scan(records, silent, [](const Indices&) {});
  const auto orientation = orient(axes, {});
  if (orientation) return std::move(orientation->samples_in == SamplesIn::rows ? axes.rows : axes.columns);
  axes.rows.insert(axes.rows.end(), axes.columns.begin(), axes.columns.end());
  return std::move(axes.rows);
}

}  // namespace oncoloom::io
