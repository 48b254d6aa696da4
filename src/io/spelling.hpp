#pragma once

#include <cstddef>
#include <cstdint>

/// Numbers as text. Each function writes at `out`, which has room for `longest_number`, and returns the end.
/// NaN is NA, and infinity Inf.
namespace oncoloom::io {

inline constexpr std::size_t longest_number = 48;

[[nodiscard]] char* spell(char* out, std::int64_t value);
/// The shortest form that reads back the same.
[[nodiscard]] char* spell(char* out, float value);
/// The same, but a count is 100000 and never 1e+05.
[[nodiscard]] char* spell_exactly(char* out, double value);
/// As printf's %.10g.
[[nodiscard]] char* spell_rounded(char* out, double value);

}  // namespace oncoloom::io
