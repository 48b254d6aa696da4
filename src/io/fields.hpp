#pragma once

#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/core/names.hpp"

/// One line of delimited text, and the values in it.
namespace oncoloom::io {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char whitespace = ' ';

/// Splits lines into fields, trimmed of spaces and of quotes as RFC 4180 has them.
class Splitter {
 public:
  /// Returns false if the line ends inside quotes. The fields refer to `line` and to this object.
  bool split(std::string_view line, char separator);
  /// The same answer, sooner, and no use as to the fields.
  bool closes(std::string_view line, char separator);

  /// In the order of one stretch of memory.
  std::vector<std::string_view> fields;

 private:
  /// Sets the fields from `first` on.
  void split_plain(std::string_view line, char separator, std::size_t first);

  std::string unquoted_;
};

[[nodiscard]] bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

/// Whether a row of this name sums up the others.
[[nodiscard]] bool is_summary_row(std::string_view id);

/// Empty, NA, NaN, #N/A, "[Not Available]" and the like.
[[nodiscard]] bool is_missing(std::string_view field);

/// The whole field as a finite number; TRUE and FALSE are 1 and 0.
[[nodiscard]] double number_or_nan(std::string_view field, char decimal_mark);
[[nodiscard]] inline std::optional<double> parse_number(std::string_view field, char decimal_mark = '.') {
  const double value = number_or_nan(field, decimal_mark);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

/// Whether a column of this name would hold ids of samples, or of features.
[[nodiscard]] bool names_samples(std::string_view name);
[[nodiscard]] bool names_features(std::string_view name);

/// The column most likely to hold sample ids, preferring samples to patients; or `absent`.
[[nodiscard]] Index find_sample_column(const Names& header);

}  // namespace oncoloom::io
