#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace oncoloom::io {

class Gunzip;

/// An open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  /// Writes all of `bytes`, or returns false and sets errno.
  [[nodiscard]] bool write(std::string_view bytes) const;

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
  friend class ByteReader;
  struct Checksum;

  std::string name_;
  std::string path_;
  std::shared_ptr<Checksum> checksum_;  ///< Left by the first reader to reach the end.
  std::shared_ptr<const ScratchFile> copy_;
};

/// Reads a source from its start, through gzip if it is compressed.
class ByteReader {
 public:
  explicit ByteReader(Source source);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader();

  /// Fills `buffer`, unless the input ends first. Throws InputError for a truncated or damaged stream.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] bool compressed() const { return gunzip_ != nullptr; }
  /// Of the file as it is stored, from 0 to 1.
  [[nodiscard]] double share_read() const;

  /// Calls use(bytes) for each piece of what remains.
  template <class Use>
  void for_each_chunk(Use use) {
    constexpr std::size_t size = std::size_t{1} << 18;
    const auto buffer = std::make_unique_for_overwrite<char[]>(size);
    while (const std::size_t count = read({buffer.get(), size})) use(std::string_view(buffer.get(), count));
  }

 private:
  std::size_t read_stored(std::span<char> buffer);

  Source source_;
  Descriptor file_;
  std::size_t stored_bytes_ = 0;
  std::size_t position_ = 0;  ///< In the stored bytes.
  std::unique_ptr<Gunzip> gunzip_;
  std::size_t size_ = 0;  ///< Of the content so far.
  std::uint32_t crc_ = 0;
};

/// What errno means, for a message.
[[nodiscard]] std::string system_message();

}  // namespace oncoloom::io
