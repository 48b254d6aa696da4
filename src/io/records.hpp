#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/dialect.hpp"
#include "io/fields.hpp"
#include "io/lines.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::io {

/// The rows of a delimited text file, however it was saved. Every reader of text is built on this,
/// so all of them accept the same dialects and word their errors alike.
class Records {
 public:
  enum class Layout : unsigned char {
    table,       ///< A header, and rows of its width.
    headerless,  ///< Rows of any width.
    spaced,      ///< The same, divided by any white space, as PLINK's files are.
  };

  /// Throws InputError if the source has no rows.
  Records(const Source& source, Layout layout, Monitor& monitor);

  /// For a file whose header is optional: a table if `is_title` accepts a name in what would be its header.
  Records(const Source& source, bool (*is_title)(std::string_view), Monitor& monitor);

  [[nodiscard]] const std::string& source() const { return name_; }
  [[nodiscard]] char separator() const { return dialect_.separator; }
  [[nodiscard]] const Names& header() const { return header_; }
  /// The comment and title lines above the header.
  [[nodiscard]] const Names& preamble() const { return preamble_; }
  /// The first column whose keyword() is `word`, or `absent`.
  [[nodiscard]] Index find_column(std::string_view word) const;
  /// For each role, a column with one of its keywords; the roles without one take the others in order.
  [[nodiscard]] Indices assign_columns(const std::vector<std::vector<std::string_view>>& roles) const;

  /// For each column, whether its first rows have words and no number. Call it before next().
  [[nodiscard]] std::vector<bool> columns_of_words() const;

  /// Moves to the next row, past comments and empty rows.
  bool next();
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  /// Where a field stands in the file, from 1.
  [[nodiscard]] std::size_t column_number(std::size_t i) const { return dialect_.first_field + i + 1; }

  /// Throws unless the row has at least `count` fields; `expected` lists them.
  void require_fields(std::size_t count, std::string_view expected) const;
  /// A field that must be UTF-8.
  [[nodiscard]] std::string text(std::size_t i) const;
  /// The same, and not empty.
  [[nodiscard]] std::string name(std::size_t i) const;
  [[nodiscard]] std::optional<double> try_number(std::size_t i) const {
    return parse_number(fields_[i], dialect_.decimal_mark);
  }
  /// A finite number, or NaN where the field is missing.
  [[nodiscard]] double number(std::size_t i) const {
    const auto value = try_number(i);
    return value ? *value : missing_or_reject(i);
  }
  /// Appends some fields, each 0 or 1, as a row of a BitMatrix.
  void append_bits(std::span<const Index> which, std::vector<Word>& words) const;
  /// A whole number that is not negative.
  [[nodiscard]] std::int64_t whole_number(std::size_t i) const;

  /// Throws InputError: "file:line: column 7 (name): expected <what>, found "<field>"".
  [[noreturn]] void reject(std::size_t i, std::string_view expected, const std::string& hint = {}) const;
  /// Throws InputError: "file:line: <message>".
  [[noreturn]] void reject_row(std::string_view message, const std::string& hint = {}) const;

 private:
  std::optional<std::string_view> next_line();
  bool next_fields();
  void read_header(Monitor& monitor);
  [[nodiscard]] bool bit(std::size_t i) const;
  [[nodiscard]] double missing_or_reject(std::size_t i) const;

  std::string name_;
  Lines lines_;
  std::vector<NumberedLine> first_lines_;  ///< Read ahead to find the dialect.
  std::size_t replayed_ = 0;
  Dialect dialect_;
  Names header_;
  Names preamble_;
  Splitter splitter_;
  std::string joined_;  ///< A record that spans lines.
  std::span<const std::string_view> fields_;
  std::size_t line_ = 0;       ///< Where the current record starts.
  std::size_t last_line_ = 0;  ///< Of the line last read.
  bool comment_ = false;       ///< Whether the current record starts with '#'.
};

/// Collects ids, and refuses one that comes twice.
class UniqueIds {
 public:
  /// Throws InputError, naming both lines, if `id` was added before.
  void add(std::string id, const Records& records);
  /// The position of an id, or `absent`.
  [[nodiscard]] Index find(const std::string& id) const;
  [[nodiscard]] Names take() { return std::move(ids_); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

 private:
  Names ids_;
  std::vector<std::size_t> lines_;
  std::unordered_map<std::string, Index> positions_;
};

}  // namespace oncoloom::io
