#include "io/spelling.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string_view>

#include "io/eight_bytes.hpp"

namespace oncoloom::io {
namespace {

template <class Number, class... Format>
char* spell_any(char* out, Number value, Format... format) {
  if (std::isfinite(value)) return std::to_chars(out, out + longest_number, value, format...).ptr;
  const std::string_view word = std::isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf";
  return std::ranges::copy(word, out).out;
}

/// The digits of a number below 10^8, from 0 to 9, with the first in the lowest byte.
std::uint64_t eight_digits(std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | (number % 10000) << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fU;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;
  return tens | (twos - 10 * tens) << 8;
}

void put(char* out, std::uint64_t digits) {
  digits += repeated('0');
  std::memcpy(out, &digits, sizeof digits);
}

/// `whole` is below 10^8, and `fraction` is in units of 10^-16. Most values in a table are of this kind, and
/// to_chars() takes several times as long over them.
char* spell_fixed(char* out, bool negative, std::uint64_t whole, std::uint64_t fraction) {
  constexpr std::uint64_t eight = 100000000;
  *out = '-';
  out += negative ? 1 : 0;
  const std::uint64_t before = eight_digits(whole);
  const int leading_zeros = std::countr_zero(before | std::uint64_t{1} << 56) / 8;
  put(out, before >> 8 * leading_zeros);
  out += 8 - leading_zeros;
  *out = '.';
  const std::uint64_t first = eight_digits(fraction / eight);
  put(out + 1, first);
  if (fraction % eight == 0) return out + (first != 0 ? 9 : 8) - std::countl_zero(first) / 8;
  const std::uint64_t second = eight_digits(fraction % eight);
  put(out + 9, second);
  return out + 17 - std::countl_zero(second) / 8;
}

constexpr auto powers_of_ten = [] {
  std::array<std::int64_t, 17> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// To the nearest whole number, for a size below 2^51.
double rounded(double size) { return size + 0x1p52 - 0x1p52; }

}  // namespace

char* spell(char* out, std::int64_t value) {
  if (value < 0 || value > 9) return std::to_chars(out, out + longest_number, value).ptr;
  *out = static_cast<char>('0' + value);
  return out + 1;
}

char* spell(char* out, float value) { return spell_any(out, value); }

char* spell_exactly(char* out, double value) {
  const double size = std::abs(value);
  const double millionths = rounded(size * 1e6);
  // Below 0.001 an exponent may be shorter.
  if (millionths / 1e6 == size && size < 1e8 && (millionths >= 1000 || millionths == 0)) {
    const auto digits = static_cast<std::uint64_t>(millionths);
    return spell_fixed(out, value < 0, digits / 1000000, digits % 1000000 * powers_of_ten[10]);
  }
  if (size < 1e-3 || size >= 1e15 || std::isnan(size)) return spell_any(out, value);
  // In this range fmt writes the same as to_chars(), sooner.
  return size == rounded(size) ? spell(out, static_cast<std::int64_t>(value))
                               : fmt::format_to(out, FMT_COMPILE("{}"), value);
}

char* spell_rounded(char* out, double value) {
  const double size = std::abs(value);
  if (size == 0) return spell_fixed(out, std::signbit(value), 0, 0);
  if (size >= 1e-4 && size < 1e7) {
    std::size_t decimals = 13;
    for (const double power : {1e-3, 1e-2, 1e-1, 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6})
      decimals -= size >= power ? 1 : 0;
    const std::int64_t unit = powers_of_ten[decimals];
    const double scaled = size * static_cast<double>(unit);
    // Near a tie, the product's own rounding could decide.
    if (std::abs(scaled - rounded(scaled)) < 0.499) {
      const auto digits = static_cast<std::int64_t>(rounded(scaled));
      return spell_fixed(out, value < 0, digits / unit, digits % unit * powers_of_ten[16 - decimals]);
    }
  }
  return spell_any(out, value, std::chars_format::general, 10);
}

}  // namespace oncoloom::io
