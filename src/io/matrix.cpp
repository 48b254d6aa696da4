#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <iterator>

#include "io/maf.hpp"
#include "io/matrix_body.hpp"
#include "io/matrix_market.hpp"
#include "io/orientation.hpp"
#include "io/row_store.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {
namespace {

/// A matrix as it stands in its file.
template <class T>
struct Scan {
  Axes axes;
  std::vector<RowStore::Rows<T>> values;
};

/// Refuses a matrix early on, if the rest of the file is sure not to fit at the rate so far.
void require_room_for_rest(const Records& part, std::size_t bytes_so_far) {
  constexpr double sure_after = 16 << 20;
  const double all = static_cast<double>(bytes_so_far) / part.share_read();
  const double rest = all - static_cast<double>(bytes_so_far);
  if (static_cast<double>(bytes_so_far) < sure_after || 0.8 * rest <= available_memory()) return;
  require_memory(rest, fmt::format("{} makes a matrix of about {}, and the rest of it", part.source(),
                                   spell_bytes(all)));
}

/// Reads a matrix's labels. read_row(part, fields, out) writes size(fields) items for each row of values.
template <class T, class ReadRow>
Scan<T> scan(Records& records, RowStore& store, std::size_t (*size)(std::size_t), Monitor& monitor,
             ReadRow read_row) {
  const Body body = find_body(records);
  const Names& header = records.header();
  Scan<T> all{
      {.corner = header[body.id_field], .columns = pick(header, body.value_fields), .format = body.format}};
  Axes& axes = all.axes;
  axes.header_line = records.line();
  for (const Index i : body.value_fields) axes.column_numbers.push_back(records.column_number(i));
  for (std::size_t i = 0; i < body.annotation_rows && records.next();) ++i;

  struct Part {
    RowStore::Rows<T> values;
    Names ids;
    std::vector<std::size_t> lines;
    Names summaries;
    bool is_firehose = false;  ///< Its header has a second line.
  };
  const std::size_t width = size(body.value_fields.size());
  std::atomic<bool> at_start = true;
  auto parts = records.in_parts([&](Records& rows) {
    const bool is_first = at_start.exchange(false);
    Part part{{store.room_for<T>(rows.most_rows() * width)}};
    require_room_for_rest(rows, store.size());
    while (rows.next()) {
      const std::string_view id = rows.fields()[body.id_field];
      if (is_first && part.ids.empty() && keyword(id) == "compositeelementref") {
        part.is_firehose = true;
      } else if (is_summary_row(id)) {
        part.summaries.emplace_back(id);
      } else {
        for (const Index i : body.text_fields) {
          if (rows.try_number(i))
            rows.reject(i, "text, as in the rows above", "write NA where a number is missing");
        }
        // cBioPortal leaves out the symbol of a gene that has only an Entrez id.
        part.ids.push_back(rows.name(id.empty() && body.format == "cBioPortal" ? 1 : body.id_field));
        part.lines.push_back(rows.line());
        read_row(rows, body.value_fields, part.values.values.get() + part.values.count++ * width);
      }
    }
    return part;
  });
  Names summaries;
  for (Part& part : parts) {
    if (part.is_firehose) axes.format = "Firehose";
    std::ranges::move(std::exchange(part.ids, {}), std::back_inserter(axes.rows));
    std::ranges::copy(part.lines, std::back_inserter(axes.lines));
    std::ranges::move(part.summaries, std::back_inserter(summaries));
    all.values.push_back(std::move(part.values));
  }
  if (axes.rows.empty()) throw InputError(records.source() + ": the file has a header but no rows");
  if (body.rows && *body.rows != axes.rows.size()) {
    throw InputError(fmt::format("{}:2: {} rows are promised, but {} follow", records.source(), *body.rows,
                                 axes.rows.size()));
  }
  monitor.dropped(fmt::format("columns of text in {}", records.source()), pick(header, body.text_fields));
  monitor.dropped(fmt::format("summary rows of {}", records.source()), summaries);
  return all;
}

void require_distinct_samples(const Axes& axes, bool in_columns, const std::string& source) {
  const Names& ids = in_columns ? axes.columns : axes.rows;
  NameSlots seen;
  for (Index i = 0; i < ids.size(); ++i) {
    const Index first = seen.add_next(ids);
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
  RowStore store;
  auto [axes, values] = scan<T>(
      records, store, [](std::size_t fields) { return fields; }, monitor,
      [](const Records& rows, const Indices& fields, T* out) { rows.read_numbers(fields, out); });
  const std::size_t cols = axes.columns.size();
  Table<T> table;
  const bool transpose = label(std::move(axes), source, hints, monitor, table);
  table.values = store.assemble(std::move(values), cols, transpose);
  if (!hints.keep_repeats) merge_repeats(table, monitor);
  return table;
}
template Table<float> read_table(const Source&, const Hints&, Monitor&);
template Table<double> read_table(const Source&, const Hints&, Monitor&);

BinaryTable read_binary_table(const Source& source, const Hints& hints, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) return read_maf(records, {}, monitor).table;
  RowStore store;
  auto [axes, words] =
      scan<Word>(records, store, words_for, monitor,
                 [](const Records& rows, const Indices& fields, Word* out) { rows.read_bits(fields, out); });
  BitMatrix values(store.assemble(std::move(words), words_for(axes.columns.size()), false),
                   axes.columns.size());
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
  RowStore store;
  Axes axes =
      scan<Word>(records, store, [](std::size_t) { return std::size_t{0}; }, silent, [](auto&&...) {}).axes;
  const auto orientation = orient(axes, {});
  if (orientation) return std::move(orientation->samples_in == SamplesIn::rows ? axes.rows : axes.columns);
  axes.rows.append_range(axes.columns);
  return std::move(axes.rows);
}

}  // namespace oncoloom::io
