#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;

namespace oncoloom::io {

/// An open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// A file under TMPDIR that has no name, so it vanishes however the process ends.
class ScratchFile {
 public:
  ScratchFile();

  void append(std::string_view bytes) const;
  /// Opens the same file again, for as long as this object lives.
  [[nodiscard]] std::string path() const;

 private:
  Descriptor file_;
};

/// An input that can be read more than once. A pipe, or "-" for standard input, is first copied to scratch.
class Source {
 public:
  /// Throws InputError if `path` cannot be read.
  explicit Source(const std::string& path);

  /// As the user gave it, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  /// The size and checksum of the uncompressed content.
  [[nodiscard]] std::string fingerprint() const;

 private:
  std::string name_;
  std::string path_;
  std::shared_ptr<const ScratchFile> copy_;
};

/// Reads a source from its start, through gzip if it is compressed.
class ByteReader {
 public:
  explicit ByteReader(const Source& source);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader();

  /// Fills `buffer`, unless the input ends first. Throws InputError for a truncated or damaged stream.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] bool compressed() const;

  /// Calls use(bytes) for each piece of what remains.
  template <class Use>
  void for_each_chunk(Use use) {
    std::string buffer(std::size_t{1} << 20, '\0');
    while (const std::size_t count = read(buffer)) use(std::string_view(buffer).substr(0, count));
  }

 private:
  std::string name_;
  gzFile_s* file_;
};

/// What errno means, for a message.
[[nodiscard]] std::string system_message();

}  // namespace oncoloom::io
