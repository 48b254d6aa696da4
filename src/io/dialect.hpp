#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "oncoloom/core/names.hpp"

/// Works out from a file's first lines how its table is laid out.
namespace oncoloom::io {

struct NumberedLine {
  std::size_t number = 0;
  std::string text;
};

struct Dialect {
  char separator = '\t';
  char decimal_mark = '.';
  std::size_t header = 0;       ///< Which of the lines it is; their count if there is none.
  std::size_t titles = 0;       ///< How many lines above it are neither comments nor blank.
  bool short_header = false;    ///< As R writes it: no name above the row names.
  std::size_t first_field = 0;  ///< Past empty columns and row numbers.
};

[[nodiscard]] inline bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with("\"#");
}

/// Nothing but spaces, quotes and separators, as spreadsheets write an empty row.
[[nodiscard]] inline bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

/// `lines` are the first of a file, without empty rows.
[[nodiscard]] Dialect sniff(const std::vector<NumberedLine>& lines, bool has_header);

}  // namespace oncoloom::io
