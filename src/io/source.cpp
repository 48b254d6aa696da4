#include "oncoloom/io/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "io/checksum.hpp"
#include "io/gzip.hpp"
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

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

ScratchFile::ScratchFile() : file_(open_nameless()) {}

void ScratchFile::append(std::string_view bytes) const {
  if (!file_.write(bytes)) reject_scratch();
}

std::string ScratchFile::path() const { return fmt::format("/proc/self/fd/{}", file_.number()); }

Source::Source(const std::string& path)
    : name_(path == "-" ? "stdin" : path), path_(path), checksum_(std::make_shared<Checksum>()) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY));
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) reject_unreadable(name_);
  if (path != "-" && S_ISREG(status.st_mode)) return;

  copy_ = std::make_shared<const ScratchFile>();
  path_ = copy_->path();
  std::string buffer(std::size_t{1} << 18, '\0');
  fcntl(file.number(), F_SETPIPE_SZ, 4 * buffer.size());  // fewer turns with the writer, where it is allowed
  while (const ssize_t count = read(file.number(), buffer.data(), buffer.size())) {
    if (count < 0) reject_unreadable(name_);
    copy_->append(std::string_view(buffer).substr(0, count));
  }
}

ByteReader::ByteReader(Source source)
    : source_(std::move(source)), file_(open(source_.path().c_str(), O_RDONLY)) {
  struct stat status{};
  if (file_.number() < 0 || fstat(file_.number(), &status) != 0) reject_unreadable(source_.name());
  stored_bytes_ = status.st_size;
  std::string start(gzip_magic.size(), '\0');
  read_stored(start);
  position_ = 0;
  if (start != gzip_magic) return;
  gunzip_ = std::make_unique<Gunzip>(source_.name(), [this](std::span<char> to) { return read_stored(to); });
}

ByteReader::~ByteReader() = default;

std::size_t ByteReader::read_stored(std::span<char> buffer) {
  std::size_t filled = 0;
  while (const ssize_t count = pread(file_.number(), buffer.data() + filled, buffer.size() - filled,
                                     static_cast<off_t>(position_))) {
    if (count < 0) reject_unreadable(source_.name());
    filled += count;
    position_ += count;
  }
  return filled;
}

std::size_t ByteReader::read(std::span<char> buffer) {
  const std::size_t count = gunzip_ ? gunzip_->read(buffer) : read_stored(buffer);
  size_ += count;
  crc_ = crc32_of({buffer.data(), count}, crc_);
  if (count < buffer.size()) source_.checksum_->set(size_, crc_);
  return count;
}

double ByteReader::share_read() const {
  const std::size_t used = position_ - (gunzip_ ? gunzip_->waiting() : 0);
  return used >= stored_bytes_ ? 1 : static_cast<double>(used) / static_cast<double>(stored_bytes_);
}

}  // namespace oncoloom::io
