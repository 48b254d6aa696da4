#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// Whether renaming over `path` would replace a pipe, a device, or a file that the shell opened for us.
[[nodiscard]] bool is_stream(const std::string& path);

/// A file that appears whole or not at all: it is written beside its target and renamed by commit().
/// Pipes, devices and "-" (standard output) are written directly. A name ending in .gz is compressed.
class Output {
 public:
  /// Throws Error if `path` cannot be written.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Discards what was not committed.
  ~Output();

  void write(std::string_view bytes);
  void commit();
  /// Commits only if the target does not exist, and says whether it did. Of several processes, one wins.
  [[nodiscard]] bool commit_if_new();

  /// Throws as the constructor would, but leaves nothing behind. Not for streams, which opening disturbs.
  static void check_writable(const std::string& path);

 private:
  void write_plain(std::string_view bytes);
  void compress_waiting(bool all);
  void finish();
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  ///< Empty when writing directly.
  std::unique_ptr<Descriptor> file_;
  bool compresses_ = false;
  std::string waiting_;  ///< To be compressed.
};

}  // namespace oncoloom::io
