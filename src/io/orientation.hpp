#pragma once

#include <optional>
#include <string>

#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {

/// A matrix's labels, as its file has them.
struct Axes {
  std::string corner;
  Names rows;
  Names columns;
  std::string format;  ///< The name of a format that always has features in rows, if it is one.
  // For messages.
  std::size_t header_line = 0;
  std::vector<std::size_t> lines;
  std::vector<std::size_t> column_numbers;
};

struct Orientation {
  SamplesIn samples_in = SamplesIn::rows;
  std::string reason;
};

/// Decides from the hints, the format, shared ids, the look of the ids and the corner cell, in that
/// order, and never from the shape.
[[nodiscard]] std::optional<Orientation> orient(const Axes& axes, const Hints& hints);

}  // namespace oncoloom::io
