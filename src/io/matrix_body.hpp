#pragma once

#include <optional>
#include <string>

#include "io/records.hpp"

namespace oncoloom::io {

/// Where a matrix file keeps its ids and its values.
struct Body {
  Index id_field = 0;
  Indices value_fields;
  Indices text_fields;  ///< Columns of words that no format accounts for.
  std::size_t annotation_rows = 0;
  std::optional<std::size_t> rows;  ///< If the file promises a number.
  std::string format;               ///< The name of a format that always has features in rows, if it is one.
};

/// `records` must be on its header. Throws InputError if that does not name every column of values.
[[nodiscard]] Body find_body(const Records& records);

}  // namespace oncoloom::io
