#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

/// The parts in which a variant is written.
namespace oncoloom::io {

/// Removes and returns the start of `text`, up to the first of the separators.
inline std::string_view take_part(std::string_view& text, std::string_view separators) {
  const std::string_view part =
      text.substr(0, separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

/// Digits alone.
[[nodiscard]] std::optional<std::int64_t> parse_position(std::string_view text);

/// Whether an allele is spelt out in bases.
[[nodiscard]] bool is_sequence(std::string_view allele);

}  // namespace oncoloom::io
