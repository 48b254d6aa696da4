#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// The lines of a UTF-8 text, without their endings (LF, CRLF or CR) or a byte-order mark.
class Lines {
 public:
  explicit Lines(const Source& source) : name_(source.name()), bytes_(source) {}

  /// The next line, valid until the next call. Throws InputError if the input is not text.
  std::optional<std::string_view> next();
  /// Of the line last returned, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] double share_read() const { return bytes_.share_read(); }

 private:
  bool refill();

  std::string name_;
  ByteReader bytes_;
  std::string buffer_;
  std::size_t begin_ = 0;  ///< The unread text is buffer_[begin_, end_).
  std::size_t end_ = 0;
  std::size_t number_ = 0;
  char ending_ = 0;  ///< Unknown until the first ending is seen.
};

}  // namespace oncoloom::io
