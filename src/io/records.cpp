#include "io/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "io/eight_bytes.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

constexpr std::size_t sniffed_rows = 24;

bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  try {
    return !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

/// Text that is not some way of writing a value.
bool is_word(std::string_view field) {
  const std::string word = keyword(field);
  return std::isalpha(static_cast<unsigned char>(field[0])) != 0 && word != "yes" && word != "no" &&
         word != "inf";
}

bool has_title(const Source& source, bool (*is_title)(std::string_view)) {
  Monitor silent;
  return std::ranges::any_of(Records(source, Records::Layout::table, silent).header(), is_title);
}

std::string number_hint(std::string_view field) {
  const std::string word = keyword(field);
  if (word == "inf" || word == "infinity") return "values must be finite; was a logarithm taken of zero?";
  if (parse_number(field, ',')) return "this looks like a decimal comma; export again with decimal points";
  if (parse_number(field)) {
    return "other numbers in this file have decimal commas; use one decimal mark throughout";
  }
  return "write numbers plainly, without units or thousands separators, and NA where a value is missing";
}

}  // namespace

Records::Records(const Source& source, Layout layout, Monitor& monitor)
    : name_(source.name()), lines_(std::make_unique<Lines>(source)) {
  for (std::size_t rows = 0; rows < sniffed_rows;) {
    const auto text = lines_->next();
    if (!text) break;
    if (is_empty_row(*text)) continue;
    lines_ahead_.push_back({lines_->number(), std::string(*text)});
    rows += is_comment(*text) ? 0 : 1;
  }
  held_ = lines_ahead_.size();
  dialect_ = layout == Layout::spaced ? Dialect{.separator = whitespace}
                                      : sniff(lines_ahead_, layout == Layout::table);
  if (dialect_.header >= lines_ahead_.size()) throw InputError(name_ + ": the file has no rows");
  if (layout == Layout::table) read_header(monitor);
}

Records::Records(const Source& source, bool (*is_title)(std::string_view), Monitor& monitor)
    : Records(source, has_title(source, is_title) ? Layout::table : Layout::headerless, monitor) {}

void Records::read_header(Monitor& monitor) {
  for (; replayed_ < dialect_.header; ++replayed_) preamble_.push_back(lines_ahead_[replayed_].text);
  next_fields();
  if (dialect_.titles > 0) monitor.note(fmt::format("{}: the header is on line {}", name_, line_));
  if (dialect_.short_header) splitter_.fields.insert(splitter_.fields.begin(), "");
  fields_ = std::span(splitter_.fields).subspan(dialect_.first_field);
  while (fields_.size() > 1 && fields_.back().empty()) fields_ = fields_.first(fields_.size() - 1);
  Names titles;
  for (std::size_t i = 0; i < fields_.size(); ++i) titles.push_back(text(i));
  if (titles[0].starts_with('#')) titles[0].erase(0, titles[0].find_first_not_of("# "));
  header_ = std::make_shared<const Names>(std::move(titles));
}

Index Records::find_column(std::string_view word) const {
  const auto found = std::ranges::find(header(), word, [](const std::string& name) { return keyword(name); });
  return found == header().end() ? absent : static_cast<Index>(found - header().begin());
}

Indices Records::assign_columns(const std::vector<std::vector<std::string_view>>& roles) const {
  Indices columns(roles.size(), absent);
  for (std::size_t role = 0; role < roles.size(); ++role) {
    for (const std::string_view word : roles[role]) {
      if (columns[role] == absent) columns[role] = find_column(word);
    }
  }
  Index next = 0;
  for (Index& column : columns) {
    while (std::ranges::count(columns, next) > 0) ++next;
    if (column == absent) column = next;
  }
  return columns;
}

std::vector<bool> Records::columns_of_words() const {
  constexpr std::size_t min_words = 3;  // fewer could be slips in a column of numbers
  std::vector<std::size_t> words(header().size());
  std::vector<bool> other(header().size());
  Splitter splitter;
  for (const NumberedLine& line : std::span(lines_ahead_).subspan(replayed_)) {
    splitter.split(line.text, dialect_.separator);
    if (splitter.fields.size() < dialect_.first_field + header().size()) continue;
    for (std::size_t i = 0; i < header().size(); ++i) {
      const std::string_view field = splitter.fields[dialect_.first_field + i];
      if (other[i] || is_missing(field)) continue;
      other[i] = parse_number(field, dialect_.decimal_mark).has_value();
      words[i] += is_word(field) ? 1 : 0;
    }
  }
  std::vector<bool> found;
  for (std::size_t i = 0; i < header().size(); ++i) found.push_back(!other[i] && words[i] >= min_words);
  return found;
}

std::optional<std::string_view> Records::next_line() {
  if (replayed_ < held_) {
    last_line_ = lines_ahead_[replayed_].number;
    return lines_ahead_[replayed_++].text;
  }
  if (!lines_) return std::nullopt;
  const auto text = lines_->next();
  last_line_ = lines_->number();
  return text;
}

bool Records::next_fields() {
  auto text = next_line();
  while (text && is_empty_row(*text)) text = next_line();
  if (!text) return false;
  line_ = last_line_;
  comment_ = is_comment(*text);
  if (splitter_.split(*text, dialect_.separator) || comment_) return true;
  joined_ = *text;
  do {
    text = next_line();
    if (!text || last_line_ > line_ + max_lines_in_a_field) {
      reject_row(fmt::format("column {}: a quote is opened and not closed", splitter_.fields.size()));
    }
    (joined_ += '\n') += *text;
  } while (!splitter_.split(joined_, dialect_.separator));
  return true;
}

bool Records::next() {
  const std::size_t width = dialect_.first_field + header().size();
  while (next_fields()) {
    fields_ = splitter_.fields;
    // A name may start with '#', so in a table such a line is a comment only if it is no row.
    if (comment_ && (header().empty() || fields_.size() != width ||
                     std::ranges::all_of(fields_.subspan(1), &std::string_view::empty))) {
      continue;
    }
    while (fields_.size() > width && fields_.back().empty()) fields_ = fields_.first(fields_.size() - 1);
    if (fields_.empty()) continue;
    if (!header().empty() && fields_.size() != width) {
      reject_row(fmt::format("column {}: expected {} fields as in the header, found {}",
                             std::min(width, fields_.size()) + 1, width, fields_.size()),
                 "the row may be cut short, or a value may contain the separator");
    }
    fields_ = fields_.subspan(dialect_.first_field);
    return true;
  }
  return false;
}

void Records::require_fields(std::size_t count, std::string_view expected) const {
  if (fields_.size() < count) {
    reject_row(fmt::format("column {}: expected {} fields ({}), found {}", fields_.size() + 1, count,
                           expected, fields_.size()));
  }
}

std::string Records::text(std::size_t i) const {
  std::string value(fields_[i]);
  if (!is_utf8(value)) {
    reject_row(fmt::format("column {}: the text is not UTF-8", column_number(i)), "save the file as UTF-8");
  }
  return value;
}

std::string Records::name(std::size_t i) const {
  if (fields_[i].empty()) reject(i, "a name");
  return text(i);
}

double Records::missing_or_reject(std::size_t i) const {
  if (!is_missing(fields_[i])) reject(i, "a number", number_hint(fields_[i]));
  return not_available;
}

bool Records::bit(std::size_t i) const {
  const auto value = try_number(i);
  if (!value || (*value != 0 && *value != 1)) {
    reject(i, "0 or 1",
           is_missing(fields_[i])
               ? "this input cannot have missing values; see oncoloom-prep matrix --max-missing and --impute"
               : "this input says whether something is present; threshold it first");
  }
  return *value == 1;
}

template <class T>
void Records::read_numbers(std::span<const Index> which, T* numbers) const {
  const char* end = std::to_address(fields_.back().end());
  const char mark = dialect_.decimal_mark;
  for (const Index i : which) {
    double value = 0;
    if (end - fields_[i].data() <= 8 || !read_short_decimal(fields_[i], mark, value)) {
      value = fields_[i] == "NA" ? not_available : number(i);
      if (std::abs(value) > std::numeric_limits<T>::max()) reject(i, "a number below 3.4e38");
    }
    *numbers++ = static_cast<T>(value);
  }
}
template void Records::read_numbers(std::span<const Index>, float*) const;
template void Records::read_numbers(std::span<const Index>, double*) const;

void Records::read_bits(std::span<const Index> which, Word* words) const {
  for (std::size_t start = 0; start < which.size(); start += word_bits) {
    Word word = 0;
    for (std::size_t j = start; j < std::min(which.size(), start + word_bits); ++j) {
      const std::string_view field = fields_[which[j]];
      const Word digit = field.size() == 1 ? static_cast<Word>(field[0] - '0') : 2;
      word |= (digit <= 1 ? digit : Word{bit(which[j])}) << (j - start);
    }
    *words++ = word;
  }
}

std::int64_t Records::whole_number(std::size_t i) const {
  const char* last = std::to_address(fields_[i].end());
  std::uint32_t plain = 0;
  if (const auto [end, error] = std::from_chars(std::to_address(fields_[i].begin()), last, plain);
      error == std::errc() && end == last)
    return plain;
  const auto value = try_number(i);
  if (!value || *value < 0 || *value > 0x1p53 || *value != std::floor(*value)) reject(i, "a whole number");
  return static_cast<std::int64_t>(*value);
}

void Records::reject(std::size_t i, std::string_view expected, const std::string& hint) const {
  constexpr std::size_t most_shown = 60;
  const std::string title =
      i < header().size() && !header()[i].empty() ? fmt::format(" ({})", header()[i]) : "";
  reject_row(fmt::format("column {}{}: expected {}, found \"{}{}\"", column_number(i), title, expected,
                         fields_[i].substr(0, most_shown), fields_[i].size() > most_shown ? "..." : ""),
             hint);
}

void Records::reject_row(std::string_view message, const std::string& hint) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line_, message), hint);
}

void UniqueIds::add(std::string id, const Records& records) {
  ids_.push_back(std::move(id));
  if (const Index first = positions_.add_next(ids_); first < lines_.size()) {
    records.reject_row(fmt::format("the id \"{}\" is also on line {}", ids_.back(), lines_[first]),
                       "rows are matched by id, so each must be there once");
  }
  lines_.push_back(records.line());
}

}  // namespace oncoloom::io
