#include "oncoloom/io/tsv.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace oncoloom::io {
namespace {

using Digits = std::array<char, 32>;

template <class Number, class... Format>
std::string_view spell(Digits& digits, Number value, Format... format) {
  if constexpr (std::floating_point<Number>) {
    if (std::isnan(value)) return "NA";
    if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  }
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, format...).ptr};
}

/// The shortest form that reads back the same, but a count is 100000 and never 1e+05.
std::string_view spell_exactly(Digits& digits, double value) {
  const bool is_count =
      std::abs(value) < 1e15 && value == static_cast<double>(static_cast<std::int64_t>(value));
  return is_count ? spell(digits, static_cast<std::int64_t>(value)) : spell(digits, value);
}

}  // namespace

template <class Value>
void TsvWriter::append(std::string_view text, Value value) {
  if (excerpt_.all_rows < Excerpt::max_rows && column_ < Excerpt::max_cols) {
    if (column_ == 0) excerpt_.rows.emplace_back();
    excerpt_.rows.back().emplace_back(std::in_place_index < std::is_same_v<Value, double> ? 1 : 0 >, value);
  }
  if (column_++ > 0) buffer_ += '\t';
  buffer_ += text;
}

void TsvWriter::cell(std::string_view text) {
  if (!text.starts_with('"') && text.find_first_of("\t\r\n") == std::string_view::npos) {
    append(text, text);
    return;
  }
  append("\"", text);
  for (const char c : text) buffer_.append(c == '"' ? 2 : 1, c);
  buffer_ += '"';
}

void TsvWriter::cell(double value) {
  Digits digits;
  append(exact_ ? spell_exactly(digits, value) : spell(digits, value, std::chars_format::general, 10), value);
}

void TsvWriter::cell(float value) {
  Digits digits;
  append(spell(digits, value), double{value});
}

void TsvWriter::integer(std::int64_t value) {
  Digits digits;
  append(spell(digits, value), static_cast<double>(value));
}

void TsvWriter::end_row() {
  buffer_ += '\n';
  ++excerpt_.all_rows;
  excerpt_.all_cols = std::exchange(column_, 0);
  if (buffer_.size() >= std::size_t{1} << 18) flush();
}

void TsvWriter::flush() {
  output_.write(buffer_);
  buffer_.clear();
}

Excerpt write_tsv(const std::string& path, const std::function<void(TsvWriter&)>& rows) {
  Output output(path);
  TsvWriter writer(output);
  rows(writer);
  writer.flush();
  output.commit();
  return writer.excerpt();
}

}  // namespace oncoloom::io
