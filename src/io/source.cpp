#include "oncoloom/io/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

[[noreturn]] void reject_unreadable(const std::string& name) {
  throw InputError(fmt::format("{}: cannot read: {}", name, system_message()));
}

[[noreturn]] void reject_scratch() {
  throw Error("cannot write a scratch file: " + system_message(),
              "set TMPDIR to a writable directory with room");
}

int open_nameless() {
  const char* directory = std::getenv("TMPDIR");
  std::string path =
      fmt::format("{}/oncoloom-XXXXXX", directory != nullptr && *directory != 0 ? directory : "/tmp");
  const int number = mkstemp(path.data());
  if (number < 0) reject_scratch();
  unlink(path.c_str());
  return number;
}

}  // namespace

std::string system_message() { return std::generic_category().message(errno); }

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

ScratchFile::ScratchFile() : file_(open_nameless()) {}

void ScratchFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.number(), bytes.data(), bytes.size());
    if (written < 0) reject_scratch();
    bytes.remove_prefix(written);
  }
}

std::string ScratchFile::path() const { return fmt::format("/proc/self/fd/{}", file_.number()); }

Source::Source(const std::string& path) : name_(path == "-" ? "stdin" : path), path_(path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY));
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) reject_unreadable(name_);
  if (path != "-" && S_ISREG(status.st_mode)) return;

  copy_ = std::make_shared<const ScratchFile>();
  path_ = copy_->path();
  std::string buffer(std::size_t{1} << 18, '\0');
  while (const ssize_t count = read(file.number(), buffer.data(), buffer.size())) {
    if (count < 0) reject_unreadable(name_);
    copy_->append(std::string_view(buffer).substr(0, count));
  }
}

std::string Source::fingerprint() const {
  std::size_t size = 0;
  uLong checksum = 0;
  ByteReader(*this).for_each_chunk([&](std::string_view bytes) {
    size += bytes.size();
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  });
  return fmt::format("{} bytes, crc32 {:08x}", size, checksum);
}

ByteReader::ByteReader(const Source& source)
    : name_(source.name()), file_(gzopen(source.path().c_str(), "rb")) {
  if (file_ == nullptr) reject_unreadable(name_);
  gzbuffer(file_, 1U << 17);
}

ByteReader::~ByteReader() { gzclose(file_); }

std::size_t ByteReader::read(std::span<char> buffer) {
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file_);
  int status = Z_OK;
  gzerror(file_, &status);  // a truncated stream looks like a clean end until this is asked
  if (status == Z_ERRNO) reject_unreadable(name_);
  if (status != Z_OK) {
    throw InputError(
        fmt::format("{}: the gzip data are {}", name_, status == Z_BUF_ERROR ? "truncated" : "damaged"),
        "download or copy the file again");
  }
  return count;
}

bool ByteReader::compressed() const { return gzdirect(file_) == 0; }

}  // namespace oncoloom::io
