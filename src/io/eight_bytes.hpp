#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

/// Text handled eight bytes at a time. A loop over a field's few characters would end at a branch that is
/// guessed wrong, which takes longer than the field's arithmetic.
namespace oncoloom::io {

static_assert(std::endian::native == std::endian::little);

[[nodiscard]] inline std::uint64_t eight_bytes(const char* text) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

[[nodiscard]] constexpr std::uint64_t repeated(unsigned char byte) { return 0x0101010101010101U * byte; }

/// The top bit of each byte that equals `wanted`.
[[nodiscard]] constexpr std::uint64_t matches(std::uint64_t bytes, unsigned char wanted) {
  const std::uint64_t differ = bytes ^ repeated(wanted);
  return ~(((differ & repeated(0x7f)) + repeated(0x7f)) | differ) & repeated(0x80);
}

/// A bit for each byte that equals `wanted`, among up to 64, rounded up to a multiple of eight.
[[nodiscard]] inline std::uint64_t matches_in(const char* text, std::size_t size, unsigned char wanted) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < size; at += 8) {
    bits |= (matches(eight_bytes(text + at), wanted) * 0x0002040810204081U >> 56) << at;
  }
  return bits;
}

/// Reads a field such as -12.345, with up to eight characters after its sign, and says whether it was one.
/// Nine bytes must be readable from its start. One division of exact numbers rounds as strtod() does.
[[nodiscard]] inline bool read_short_decimal(std::string_view field, char decimal_mark, double& value) {
  // By the place of the mark, which is 8 if there is none.
  static constexpr std::array<double, 18> divisors{1e7,  1e6,  1e5,  1e4,  1e3,  1e2,  1e1,  1,  1,
                                                   -1e7, -1e6, -1e5, -1e4, -1e3, -1e2, -1e1, -1, -1};
  const char* first = std::to_address(field.begin());
  const std::size_t negative = *first == '-' ? 1 : 0;
  const std::size_t length = field.size() - negative;
  if (length - 1 >= 8) return false;
  std::uint64_t digits = (eight_bytes(first + negative) ^ repeated('0')) << (64 - 8 * length);
  const std::uint64_t mark = matches(digits, decimal_mark ^ '0');
  const std::uint64_t has_mark = mark != 0 ? 1 : 0;
  const std::uint64_t up_to_mark = (mark ^ (mark - 1)) & -has_mark;
  digits = (digits & ~up_to_mark) | (digits << 8 & up_to_mark);
  if ((((digits + repeated(0x76)) | digits) & repeated(0x80)) != 0 || length == has_mark) return false;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ffU;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffffU;
  value = static_cast<std::uint32_t>(digits * 10000 + (digits >> 32)) /
          divisors[9 * negative + std::countr_zero(mark) / 8];
  return true;
}

}  // namespace oncoloom::io
