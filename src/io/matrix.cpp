#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

#include "io/maf.hpp"
#include "io/orientation.hpp"
#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {
namespace {

/// Where a matrix file's values start, and how many rows it promises.
struct Body {
  std::size_t first_field = 1;
  std::size_t annotation_rows = 0;
  std::optional<std::size_t> rows;
  std::string format;
};

std::optional<Body> gct_body(const Records& records) {
  const Names& above = records.preamble();
  if (above.size() < 2 || !above[0].starts_with("#1.")) return std::nullopt;
  std::string line = above[1];
  std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';'; }, ' ');
  Splitter splitter;
  splitter.split(line, whitespace);
  std::vector<std::size_t> sizes;  // rows, samples and, in version 1.3, annotations of each
  for (const auto field : splitter.fields) {
    const double size = parse_number(field).value_or(-1);
    if (size >= 0 && size < absent) sizes.push_back(static_cast<std::size_t>(size));
  }
  if (sizes.size() == 2) sizes.insert(sizes.end(), {1, 0});
  if (sizes.size() != 4 || 1 + sizes[2] + sizes[1] != records.header().size()) {
    throw InputError(fmt::format("{}:2: the GCT sizes \"{}\" do not fit a header of {} columns",
                                 records.source(), above[1], records.header().size()));
  }
  return Body{1 + sizes[2], sizes[3], sizes[0], "GCT"};
}

/// Publishers put annotations, some of them numeric, between a gene's id and its values.
Body find_body(const Records& records) {
  if (auto body = gct_body(records)) return *std::move(body);
  struct Format {
    std::string_view name;
    std::vector<std::string_view> columns;
  };
  static const Format formats[] = {
      {"GISTIC", {"genesymbol", "locusid", "cytoband"}},
      {"GISTIC", {"genesymbol", "geneid", "cytoband"}},
      {"cBioPortal", {"hugosymbol", "entrezgeneid", "cytoband"}},
      {"cBioPortal", {"hugosymbol", "entrezgeneid"}},
      {"featureCounts", {"geneid", "chr", "start", "end", "strand", "length"}},
  };
  const std::span<const std::string> header = records.header();
  for (const auto& [name, columns] : formats) {
    if (header.size() > columns.size() &&
        std::ranges::equal(header.first(columns.size()), columns, {},
                           [](const auto& title) { return keyword(title); })) {
      return {.first_field = columns.size(), .format = std::string(name)};
    }
  }
  return {};
}

Names column_names(const Records& records, std::size_t first_field) {
  const Names& header = records.header();
  if (header.size() <= first_field) {
    records.reject_row("expected a column of ids and then columns of values, found one column",
                       "separate the columns with tabs or commas");
  }
  const std::string no_header = "the first row must name the columns, each once";
  const NameIndex positions(header);
  for (std::size_t i = first_field; i < header.size(); ++i) {
    if (header[i].empty()) records.reject(i, "a column's name", no_header);
    if (const Index first = positions.find(header[i]); first != i) {
      records.reject_row(fmt::format("column {}: the name \"{}\" is also in column {}",
                                     records.column_number(i), header[i], records.column_number(first)),
                         no_header);
    }
  }
  const auto is_measurement = [&](Index i) {
    return records.try_number(i) && header[i].find_first_of(".,") != std::string::npos;
  };
  if (!names_samples(header[0]) && !names_features(header[0]) && !header[0].empty() &&
      2 * indices_where(header.size(), is_measurement).size() >= header.size()) {
    records.reject_row("expected a header, found numbers", no_header);
  }
  return {header.begin() + static_cast<std::ptrdiff_t>(first_field), header.end()};
}

/// Reads a matrix's labels, and calls read_row(first_field) with `records` on each row of values.
template <class ReadRow>
Axes scan(Records& records, ReadRow read_row) {
  const Body body = find_body(records);
  Axes axes{.corner = records.header()[0],
            .columns = column_names(records, body.first_field),
            .format = body.format};
  for (std::size_t i = 0; i < body.annotation_rows; ++i) records.next();
  UniqueIds rows;
  while (records.next()) {
    if (rows.size() == 0 && keyword(records.fields()[0]) == "compositeelementref") {
      axes.format = "Firehose";  // its header has a second line
      continue;
    }
    rows.add(records.name(0), records);
    read_row(body.first_field);
  }
  if (rows.size() == 0) throw InputError(records.source() + ": the file has a header but no rows");
  if (body.rows && *body.rows != rows.size()) {
    throw InputError(
        fmt::format("{}:2: {} rows are promised, but {} follow", records.source(), *body.rows, rows.size()));
  }
  axes.rows = rows.take();
  return axes;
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
  if (in_columns) std::swap(axes.rows, axes.columns);
  labels = {source.name(), std::move(axes.rows), std::move(axes.columns)};
  monitor.note(fmt::format("{}: {} samples x {} features; samples in {}, {}", labels.source,
                           labels.samples.size(), labels.features.size(), in_columns ? "columns" : "rows",
                           orientation->reason));
  return in_columns;
}

/// Rows of unknown number. They are kept in blocks that are freed as the matrix fills, so that
/// reading never holds two copies.
template <class T>
class RowStore {
 public:
  std::span<T> add_row(std::size_t cols) {
    constexpr std::size_t block_bytes = std::size_t{1} << 21;
    if (blocks_.empty() || used_ == blocks_.back().rows()) {
      blocks_.emplace_back(std::max<std::size_t>(16, block_bytes / sizeof(T) / cols), cols);
      used_ = 0;
    }
    ++rows_;
    return blocks_.back().row(used_++);
  }

  Matrix<T> take(bool transpose) {
    const std::size_t cols = blocks_.front().cols();
    Matrix<T> matrix = transpose ? Matrix<T>(cols, rows_) : Matrix<T>(rows_, cols);
    for (std::size_t first = 0; first < rows_; blocks_.pop_front()) {
      const Matrix<T>& block = blocks_.front();
      const std::size_t count = std::min(block.rows(), rows_ - first);
      if (transpose) {
        const Matrix<T> turned = Matrix<T>(count, cols, block.flat()).transposed();
        for (std::size_t j = 0; j < cols; ++j) std::ranges::copy(turned.row(j), &matrix(j, first));
      } else {
        std::copy_n(block.data(), count * cols, &matrix(first, 0));
      }
      first += count;
    }
    return matrix;
  }

 private:
  std::deque<Matrix<T>> blocks_;
  std::size_t used_ = 0;  ///< Rows of the last block.
  std::size_t rows_ = 0;
};

}  // namespace

template <class T>
Table<T> read_table(const Source& source, const Hints& hints, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) records.reject_row("expected a numeric matrix, found a MAF");
  RowStore<T> store;
  Axes axes = scan(records, [&](std::size_t first) {
    const std::span<T> row = store.add_row(records.fields().size() - first);
    for (std::size_t j = 0; j < row.size(); ++j) {
      const double value = records.number(first + j);
      if (std::abs(value) > std::numeric_limits<T>::max()) records.reject(first + j, "a number below 3.4e38");
      row[j] = static_cast<T>(value);
    }
  });
  Table<T> table;
  const bool transpose = label(std::move(axes), source, hints, monitor, table);
  table.values = store.take(transpose);
  return table;
}
template Table<float> read_table(const Source&, const Hints&, Monitor&);
template Table<double> read_table(const Source&, const Hints&, Monitor&);

BinaryTable read_binary_table(const Source& source, const Hints& hints, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (is_maf(records)) return read_maf(records, monitor);
  std::vector<Word> words;
  Axes axes = scan(records, [&](std::size_t first) { records.append_bits(first, words); });
  BitMatrix values(axes.rows.size(), axes.columns.size(), words);
  BinaryTable table;
  const bool transpose = label(std::move(axes), source, hints, monitor, table);
  table.values = transpose ? values.transposed() : std::move(values);
  return table;
}

Names possible_samples(const Source& source) {
  Monitor silent;
  Records records(source, Records::Layout::table, silent);
  if (is_maf(records)) return read_maf(records, silent).samples;
  Axes axes = scan(records, [](std::size_t) {});
  const auto orientation = orient(axes, {});
  if (orientation) return std::move(orientation->samples_in == SamplesIn::rows ? axes.rows : axes.columns);
  axes.rows.insert(axes.rows.end(), axes.columns.begin(), axes.columns.end());
  return std::move(axes.rows);
}

}  // namespace oncoloom::io
