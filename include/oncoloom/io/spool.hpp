#pragma once

#include <span>
#include <type_traits>

#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// Arrays that wait under TMPDIR, and not in memory.
class Spool {
 public:
  Spool();

  /// Returns the offset at which they start.
  template <class T>
  std::size_t append(std::span<const T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    file_.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    bytes_ += values.size_bytes();
    return bytes_ - values.size_bytes();
  }

  /// Returns the offset after them. Any number of threads may read at once.
  template <class T>
  std::size_t read(std::size_t offset, std::span<T> values) const {
    read_bytes(offset, values.data(), values.size_bytes());
    return offset + values.size_bytes();
  }

 private:
  void read_bytes(std::size_t offset, void* to, std::size_t count) const;

  ScratchFile file_;
  std::unique_ptr<Descriptor> reader_;
  std::size_t bytes_ = 0;
};

}  // namespace oncoloom::io
