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
  explicit TsvWriter(Output& output) : output_(output) {}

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
  void end_row();

  template <class... Cells>
  void row(const Cells&... cells) {
    (cell(cells), ...);
    end_row();
  }

  /// A header that starts with `corner`, and then a row for each sample, of value(sample, feature).
  template <class Value>
  void table(const Labels& labels, std::string_view corner, const Value& value) {
    cell(corner);
    for (const auto& feature : labels.features) cell(feature);
    end_row();
    for (std::size_t i = 0; i < labels.samples.size(); ++i) {
      cell(labels.samples[i]);
      for (std::size_t j = 0; j < labels.features.size(); ++j) cell(value(i, j));
      end_row();
    }
  }
  template <std::derived_from<Labels> Values>
  void table(const Values& values, std::string_view corner = "sample") {
    table(values, corner, values.values);
  }

  /// Hands over what is buffered; call it before committing the output.
  void flush();
  [[nodiscard]] const Excerpt& excerpt() const { return excerpt_; }

 private:
  void integer(std::int64_t value);
  /// `value` is what `text` spells.
  template <class Value>
  void append(std::string_view text, Value value);

  Output& output_;
  std::string buffer_;
  std::size_t column_ = 0;
  bool exact_ = false;
  Excerpt excerpt_;
};

/// Writes the file, or standard output for "-", with whatever `rows` gives the writer.
Excerpt write_tsv(const std::string& path, const std::function<void(TsvWriter&)>& rows);

}  // namespace oncoloom::io
