#include "io/dialect.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "io/fields.hpp"

namespace oncoloom::io {
namespace {

/// What matters of a line's fields, which may be very many.
struct Row {
  Row(std::span<const std::string_view> fields, char decimal_mark)
      : first(fields.begin(), fields.begin() + std::min(std::ssize(fields), std::ptrdiff_t{256})),
        size(fields.size()),
        filled(size - static_cast<std::size_t>(std::ranges::count(fields, ""))),
        ends_empty(fields.back().empty()),
        has_number(std::ranges::any_of(
            fields, [&](auto field) { return parse_number(field, decimal_mark).has_value(); })) {}

  const std::string& operator[](std::size_t i) const { return first[i]; }

  Names first;
  std::size_t size;
  std::size_t filled;
  bool ends_empty;
  bool has_number;
};
using Rows = std::vector<Row>;

struct Shape {
  std::size_t width = 0;  ///< The commonest number of fields; the larger on a tie.
  std::size_t agree = 0;  ///< The lines that have it.
  bool divides = false;   ///< Whether the separator is in at least half the lines.
};

Shape shape_under(const std::vector<NumberedLine>& lines, char separator) {
  std::map<std::size_t, std::size_t> lines_by_width;
  std::size_t total = 0;
  Splitter splitter;
  for (const auto& line : lines) {
    if (is_comment(line.text)) continue;
    splitter.split(line.text, separator);
    ++lines_by_width[splitter.fields.size()];
    ++total;
  }
  Shape shape{.divides = total > 0 && 2 * lines_by_width[1] <= total};
  for (const auto& [width, count] : lines_by_width) {
    if (count >= shape.agree) shape = {width, count, shape.divides};
  }
  return shape;
}

char find_separator(const std::vector<NumberedLine>& lines) {
  if (shape_under(lines, '\t').divides) return '\t';
  char best = whitespace;
  std::size_t most = 0;
  for (const char separator : {';', ',', '|'}) {
    // A header without the separator rules it out: "A|1 B|2" is two names.
    if (const Shape shape = shape_under(lines, separator); shape.divides && shape.agree > most) {
      best = separator;
      most = shape.agree;
    }
  }
  const Shape spaced = shape_under(lines, whitespace);
  return best == '|' && spaced.divides && spaced.agree >= most ? whitespace : best;
}

/// Semicolons go with decimal commas, unless the numbers show otherwise.
char find_decimal_mark(const std::vector<NumberedLine>& lines) {
  bool points = false;
  Splitter splitter;
  for (const auto& line : lines) {
    splitter.split(line.text, ';');
    for (const auto field : splitter.fields) {
      if (field.contains(',') && parse_number(field, ',')) return ',';
      points = points || (field.contains('.') && parse_number(field));
    }
  }
  return points ? '.' : ',';
}

class Sniffer {
 public:
  Sniffer(const std::vector<NumberedLine>& lines, Dialect& dialect) : lines_(lines), dialect_(dialect) {
    Splitter splitter;
    for (const auto& line : lines) {
      splitter.split(line.text, dialect.separator);
      rows_.emplace_back(splitter.fields, dialect.decimal_mark);
    }
  }

  void find_header() {
    const std::size_t width = shape_under(lines_, dialect_.separator).width;
    std::size_t& at = dialect_.header;
    if (lines_.size() > 2 && lines_[0].text.starts_with("#1.")) at = 2;  // GCT: a version, then the sizes
    const std::size_t first = at;
    for (; at < rows_.size() && (is_comment(lines_[at].text) || is_title(at, width)); ++at) {
      dialect_.titles += is_comment(lines_[at].text) ? 0 : 1;
    }
    // "#FID IID ..." is a header; cBioPortal's four full-width comment lines are not.
    const auto is_full = [&](std::size_t i) {
      return rows_[i].size == width && rows_[i].filled + 1 >= width;
    };
    if (at > first && is_comment(lines_[at - 1].text) && is_full(at - 1) && (at == 1 || !is_full(at - 2)) &&
        (at == rows_.size() || !starts_like_header(at))) {
      --at;
    }
  }

  void find_first_field() {
    Row header = rows_[dialect_.header];
    Rows data;
    for (std::size_t i = dialect_.header + 1; i < rows_.size(); ++i) {
      if (!is_comment(lines_[i].text)) data.push_back(rows_[i]);
    }
    if (data.empty()) return;
    const auto all = [&](auto holds) { return std::ranges::all_of(data, holds); };
    dialect_.short_header = all([&](const Row& row) { return row.size == header.size + 1; }) &&
                            !all([](const Row& row) { return row.ends_empty; }) &&
                            !(is_id_name(header[0]) && is_number(data[0][1]));
    if (dialect_.short_header) header.first.insert(header.first.begin(), "");

    std::size_t& first = dialect_.first_field;
    const auto has_more = [&](const Row& row) { return row.first.size() > first + 2; };
    while (has_more(header) && header[first].empty() &&
           all([&](const Row& row) { return has_more(row) && row[first].empty(); })) {
      ++first;
    }
    const bool unnamed = header[first].empty() || header[first] == "Unnamed: 0";
    if (!unnamed || !has_more(header) || !all(has_more)) return;
    const auto is_count = [&](const Row& row) {
      return row[first].find_first_not_of("0123456789") == std::string::npos;
    };
    Names second;
    for (const Row& row : data) second.push_back(row[first + 1]);
    const bool ids_follow =
        is_id_name(header[first + 1]) ||
        (distinct(second).size() == second.size() &&
         std::ranges::none_of(second, [&](const auto& id) { return is_number(id) || is_missing(id); }));
    if (ids_follow && all(is_count)) ++first;
  }

 private:
  static bool is_id_name(std::string_view name) { return names_samples(name) || names_features(name); }
  [[nodiscard]] bool is_number(std::string_view field) const {
    return parse_number(field, dialect_.decimal_mark).has_value();
  }
  [[nodiscard]] bool starts_like_header(std::size_t i) const {
    return is_id_name(rows_[i][0]) ||
           (i + 1 < rows_.size() && !rows_[i].has_number && rows_[i + 1].has_number);
  }

  /// A title fills few of the table's columns. One name above two columns may also be R's short header.
  [[nodiscard]] bool is_title(std::size_t i, std::size_t width) const {
    if (i + 1 == rows_.size()) return false;
    const bool lone = rows_[i].filled == 1 && !rows_[i][0].empty();
    if (width == 2 && lone) return starts_like_header(i + 1) || rows_[i + 1].filled == 1;
    return (width > 2 && lone) || (2 * rows_[i].filled + 1 < width && !is_id_name(rows_[i][0])) ||
           (rows_[i].filled + 1 < width && is_id_name(rows_[i + 1][0]));
  }

  const std::vector<NumberedLine>& lines_;
  Dialect& dialect_;
  Rows rows_;
};

}  // namespace

Dialect sniff(const std::vector<NumberedLine>& lines, bool has_header) {
  Dialect dialect{.separator = find_separator(lines)};
  if (dialect.separator == ';') dialect.decimal_mark = find_decimal_mark(lines);
  if (has_header) {
    Sniffer sniffer(lines, dialect);
    sniffer.find_header();
    if (dialect.header < lines.size()) sniffer.find_first_field();
  }
  return dialect;
}

}  // namespace oncoloom::io
