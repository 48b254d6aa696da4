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

}  // namespace

void TsvWriter::plain(std::string_view text) {
  if (row_started_) buffer_ += '\t';
  row_started_ = true;
  buffer_ += text;
}

void TsvWriter::cell(std::string_view text) {
  if (!text.starts_with('"') && text.find_first_of("\t\r\n") == std::string_view::npos) {
    plain(text);
    return;
  }
  plain("\"");
  for (const char c : text) buffer_.append(c == '"' ? 2 : 1, c);
  buffer_ += '"';
}

void TsvWriter::cell(double value) {
  Digits digits;
  plain(spell(digits, value, std::chars_format::general, 10));
}

void TsvWriter::cell(float value) {
  Digits digits;
  plain(spell(digits, value));
}

void TsvWriter::integer(std::int64_t value) {
  Digits digits;
  plain(spell(digits, value));
}

void TsvWriter::end_row() {
  buffer_ += '\n';
  row_started_ = false;
  if (buffer_.size() >= std::size_t{1} << 18) flush();
}

void TsvWriter::flush() {
  output_.write(buffer_);
  buffer_.clear();
}

void write_tsv(const std::string& path, const std::function<void(TsvWriter&)>& rows) {
  Output output(path);
  TsvWriter writer(output);
  rows(writer);
  writer.flush();
  output.commit();
}

}  // namespace oncoloom::io
