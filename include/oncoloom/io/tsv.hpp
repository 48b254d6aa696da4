#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "oncoloom/core/table.hpp"
#include "oncoloom/io/output.hpp"

namespace oncoloom::io {

/// Writes tab-separated text to an output.
/// NaN is written NA, doubles have ten significant digits, and floats read back exactly.
class TsvWriter {
 public:
  explicit TsvWriter(Output& output) : output_(output) {}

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

  /// A header that starts with `corner`, and then a row for each sample.
  template <class Values>
    requires std::derived_from<Values, Labels>
  void table(const Values& table, std::string_view corner = "sample") {
    cell(corner);
    for (const auto& feature : table.features) cell(feature);
    end_row();
    for (std::size_t i = 0; i < table.samples.size(); ++i) {
      cell(table.samples[i]);
      for (std::size_t j = 0; j < table.features.size(); ++j) cell(table.values(i, j));
      end_row();
    }
  }

  /// Hands over what is buffered; call it before committing the output.
  void flush();

 private:
  void integer(std::int64_t value);
  void plain(std::string_view text);

  Output& output_;
  std::string buffer_;
  bool row_started_ = false;
};

/// Writes the file, or standard output for "-", with whatever `rows` gives the writer.
void write_tsv(const std::string& path, const std::function<void(TsvWriter&)>& rows);

}  // namespace oncoloom::io
