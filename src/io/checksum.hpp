#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// Of a source's uncompressed content.
struct Source::Checksum {
  void set(std::size_t bytes, std::uint32_t crc32) {
    size = bytes;
    crc = crc32;
    known = true;
  }

  std::atomic<std::size_t> size = 0;
  std::atomic<std::uint32_t> crc = 0;
  std::atomic<bool> known = false;
};

}  // namespace oncoloom::io
