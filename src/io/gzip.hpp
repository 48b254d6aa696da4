#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's

/// The gzip format, through ISA-L, which is several times as fast as zlib.
namespace oncoloom::io {

inline constexpr std::string_view gzip_magic = "\x1f\x8b";

/// gzip's CRC-32 of what `earlier` covers, followed by `bytes`.
[[nodiscard]] std::uint32_t crc32_of(std::string_view bytes, std::uint32_t earlier = 0);

/// `bytes` as a whole gzip member. Members joined end to end make a gzip file.
[[nodiscard]] std::string gzip_member(std::string_view bytes);

inline constexpr std::size_t bgzf_header_bytes = 18;
/// The length of the BGZF block that `bytes` start with, or 0 if they start with none (SAM
/// specification, 4.1).
[[nodiscard]] std::size_t bgzf_block_bytes(std::string_view bytes);

/// Decompresses the members of a file in turn, or BGZF's blocks on all threads.
class Gunzip {
 public:
  /// Fills a buffer with compressed bytes, unless they end first, and returns their number.
  using Supply = std::function<std::size_t(std::span<char>)>;

  Gunzip(std::string name, Supply supply);
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  /// Fills `buffer`, unless the input ends first. Throws InputError if it is truncated or damaged.
  std::size_t read(std::span<char> buffer);
  /// Bytes that were supplied and are not yet used.
  [[nodiscard]] std::size_t waiting() const;

 private:
  void top_up();
  [[nodiscard]] std::string_view unread() const;
  /// Takes the whole BGZF blocks that come next and fit, and returns the size of their content.
  std::size_t read_blocks(std::span<char> buffer);
  bool start_member();
  [[noreturn]] void reject(std::string_view how) const;

  std::string name_;
  Supply supply_;
  std::unique_ptr<char[]> input_;
  std::unique_ptr<inflate_state> state_;
  std::size_t last_block_bytes_ = 0;  ///< If the last member was a BGZF block.
};

}  // namespace oncoloom::io
