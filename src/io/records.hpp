#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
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
  [[nodiscard]] char decimal_mark() const { return dialect_.decimal_mark; }
  [[nodiscard]] const Names& header() const { return *header_; }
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
  /// Reads the remaining rows on all threads. read(part) takes the rows of one part with next(), and what it
  /// returns for each comes back in order. The first part is read before any other starts. Neither the parts
  /// nor the error thrown depend on the threads.
  template <class Read>
  [[nodiscard]] auto in_parts(Read read) {
    std::map<std::size_t, std::invoke_result_t<Read, Records&>> by_number;
    std::mutex mutex;
    for_each_part([&](Records& part, std::size_t number) {
      auto result = read(part);
      const std::scoped_lock lock(mutex);
      by_number.emplace(number, std::move(result));
    });
    std::vector<std::invoke_result_t<Read, Records&>> results;
    results.reserve(by_number.size());
    for (auto& [number, result] : by_number) results.push_back(std::move(result));
    return results;
  }
  /// The same, for a reader that gathers its own results: read(part, its number).
  void for_each_part(const std::function<void(Records&, std::size_t)>& read);
  /// For a part of a table: a number that its rows cannot pass.
  [[nodiscard]] std::size_t most_rows() const { return std::min(held_, held_bytes_ / header().size()); }
  /// How far the file is read, from 0 to 1.
  [[nodiscard]] double share_read() const { return lines_ ? lines_->share_read() : share_read_; }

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
  /// number() of some fields. T is float or double.
  template <class T>
  void read_numbers(std::span<const Index> which, T* numbers) const;
  /// Some fields, each 0 or 1, as a row of a BitMatrix.
  void read_bits(std::span<const Index> which, Word* words) const;
  void append_bits(std::span<const Index> which, std::vector<Word>& words) const {
    words.resize(words.size() + words_for(which.size()));
    read_bits(which, words.data() + words.size() - words_for(which.size()));
  }
  /// A whole number that is not negative.
  [[nodiscard]] std::int64_t whole_number(std::size_t i) const;

  /// Throws InputError: "file:line: column 7 (name): expected <what>, found "<field>"".
  [[noreturn]] void reject(std::size_t i, std::string_view expected, const std::string& hint = {}) const;
  /// Throws InputError: "file:line: <message>".
  [[noreturn]] void reject_row(std::string_view message, const std::string& hint = {}) const;

 private:
  static constexpr std::size_t max_lines_in_a_field = 100;

  /// A part of `whole`, as yet without rows.
  explicit Records(const Records* whole);
  /// Moves the next whole records to `part`, and says whether there were any.
  bool fill(Records& part);

  std::optional<std::string_view> next_line();
  bool next_fields();
  void read_header(Monitor& monitor);
  [[nodiscard]] bool bit(std::size_t i) const;
  [[nodiscard]] double missing_or_reject(std::size_t i) const;

  std::string name_;
  std::unique_ptr<Lines> lines_;  ///< A part has none.
  /// The first `held_` come before any of lines_: those read to find the dialect, or a part's own.
  std::vector<NumberedLine> lines_ahead_;
  std::size_t held_ = 0;
  std::size_t held_bytes_ = 0;
  double share_read_ = 0;
  std::size_t replayed_ = 0;
  Dialect dialect_;
  std::shared_ptr<const Names> header_ = std::make_shared<const Names>();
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
  [[nodiscard]] Index find(std::string_view id) const { return positions_.find(id, ids_); }
  [[nodiscard]] Names take() { return std::move(ids_); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

 private:
  Names ids_;
  std::vector<std::size_t> lines_;
  NameSlots positions_;
};

}  // namespace oncoloom::io
