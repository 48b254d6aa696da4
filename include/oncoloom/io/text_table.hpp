#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// A sheet that is only passing through, in little more memory than its file.
struct TextTable : Labels {
  std::string id_title;  ///< These three are as a Sheet's.
  std::vector<std::size_t> lines;
  std::vector<std::size_t> fields;
  Names rows;  ///< Each cell, empty where missing, and then a zero byte.
  char decimal_mark = '.';

  /// Calls visit(column, text) for each cell of a row.
  template <class Visit>
  void for_each_cell(std::size_t row, Visit visit) const {
    const char* next = rows[row].data();
    for (std::size_t col = 0; col < features.size(); ++col) {
      const std::string_view text(next);
      visit(col, text);
      next += text.size() + 1;
    }
  }
  [[nodiscard]] Names texts(Index col) const;
  /// NaN if the text is not a number.
  [[nodiscard]] double number(std::string_view text) const;
};

/// Reads what read_sheet() does, but for a MAF.
[[nodiscard]] TextTable read_text_table(const Source& source, Monitor& monitor);

}  // namespace oncoloom::io
