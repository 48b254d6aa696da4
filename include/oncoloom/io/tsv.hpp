#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "oncoloom/core/table.hpp"
#include "oncoloom/io/output.hpp"

namespace oncoloom::io {

/// The top left corner of a table, header included, for showing in a report.
struct Excerpt {
  using Cell = std::variant<std::string, double>;
  static constexpr std::size_t max_rows = 21;
  static constexpr std::size_t max_cols = 15;

  std::vector<std::vector<Cell>> rows;
  std::size_t all_rows = 0;
  std::size_t all_cols = 0;
};

/// Writes tab-separated text to an output.
/// NaN is written NA, doubles have ten significant digits, and floats read back exactly.
class TsvWriter {
 public:
  explicit TsvWriter(Output& output) : output_(&output) {}

  /// From here on doubles also read back exactly: for data that are only passing through.
  void write_exactly() { exact_ = true; }

  /// Text with a tab or a line break, or starting with a quote, is quoted.
  void cell(std::string_view text);
  void cell(double value);
  void cell(float value);
  template <std::integral Integer>
  void cell(Integer value) {
    integer(static_cast<std::int64_t>(value));
  }
  /// A 0 or a 1 for each bit of a row of `count`.
  void bits(std::span<const Word> words, std::size_t count);
  void end_row();

  template <class... Cells>
  void row(const Cells&... cells) {
    (cell(cells), ...);
    end_row();
  }

  /// Calls write(out, 0) to write(out, count - 1), each for whole rows, on all threads. They appear in order.
  void rows(std::size_t count, const std::function<void(TsvWriter&, std::size_t)>& write);

  /// `corner`, and then the features.
  void header(const Labels& labels, std::string_view corner);
  /// A header, and then a row for each sample, of value(sample, feature). Any thread may call `value`.
  template <class Value>
  void table(const Labels& labels, std::string_view corner, const Value& value) {
    header(labels, corner);
    rows(labels.samples.size(), [&](TsvWriter& out, std::size_t i) {
      out.cell(labels.samples[i]);
      for (std::size_t j = 0; j < labels.features.size(); ++j) out.cell(value(i, j));
      out.end_row();
    });
  }
  void table(const BinaryTable& table, std::string_view corner = "sample");
  template <std::derived_from<Labels> Values>
  void table(const Values& values, std::string_view corner = "sample") {
    table(values, corner, values.values);
  }

  /// Hands over what is buffered; call it before committing the output.
  void flush();
  [[nodiscard]] const Excerpt& excerpt() const { return excerpt_; }

 private:
  /// For a block of rows, which only gathers its text.
  TsvWriter() = default;

  void integer(std::int64_t value);
  /// Where to write a cell of at most `longest` bytes.
  char* start_cell(std::size_t longest);
  /// `value` is what was spelt.
  template <class Value>
  void end_cell(const char* end, Value value);

  Output* output_ = nullptr;
  std::string buffer_;
  std::size_t used_ = 0;  ///< Of buffer_.
  std::size_t flushed_ = 0;
  std::size_t column_ = 0;
  bool exact_ = false;
  Excerpt excerpt_;
};

/// Writes the file, or standard output for "-", with whatever `rows` gives the writer.
Excerpt write_tsv(const std::string& path, const std::function<void(TsvWriter&)>& rows);

}  // namespace oncoloom::io
