#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstddef>
#include <optional>

#include "io/checksum.hpp"
#include "io/gzip.hpp"

namespace oncoloom::io {
namespace {

struct Sum {
  std::size_t size = 0;
  std::uint32_t crc = 0;
};

/// BGZF's blocks each give their length at their start, and their content's size and CRC-32 at their end (SAM
/// specification, 4.1), so a VCF of any size need not be decompressed. Nothing for any other file.
std::optional<Sum> from_bgzf_blocks(const std::string& path) {
  struct Joint {
    std::uint32_t crc;
    std::uint32_t size;
    std::array<char, bgzf_header_bytes> header;
  };
  constexpr ssize_t trailer = offsetof(Joint, header);
  constexpr ssize_t joint_bytes = trailer + bgzf_header_bytes;
  const Descriptor file(open(path.c_str(), O_RDONLY));
  Joint joint{};
  ssize_t count =
      trailer + pread(file.number(), reinterpret_cast<char*>(&joint) + trailer, joint_bytes - trailer, 0);
  Sum sum;
  for (off_t at = 0; count == joint_bytes;) {
    const std::size_t length = bgzf_block_bytes({joint.header.data(), joint.header.size()});
    if (length == 0) break;
    at += static_cast<off_t>(length);
    count = pread(file.number(), &joint, joint_bytes, at - trailer);
    sum = {sum.size + joint.size, static_cast<std::uint32_t>(crc32_combine(sum.crc, joint.crc, joint.size))};
    if (count == trailer) return sum;
  }
  return std::nullopt;
}

}  // namespace

std::string Source::fingerprint() const {
  if (const auto sum = checksum_->known ? std::nullopt : from_bgzf_blocks(path_))
    checksum_->set(sum->size, sum->crc);
  if (!checksum_->known) ByteReader(*this).for_each_chunk([](std::string_view) {});
  return fmt::format("{} bytes, crc32 {:08x}", checksum_->size.load(), checksum_->crc.load());
}

}  // namespace oncoloom::io
