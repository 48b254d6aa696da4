#include "oncoloom/io/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <vector>

#include "io/gzip.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::io {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/") || fs::is_other(path, ignored);
}

Output::Output(const std::string& path)
    : name_(path == "-" ? "stdout" : path), compresses_(path.ends_with(".gz")) {
  if (is_stream(path)) {
    file_ = std::make_unique<Descriptor>(path == "-" ? dup(STDOUT_FILENO)
                                                     : open(path.c_str(), O_WRONLY | O_APPEND));
  } else {
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);  // through a link to the file it names
    struct stat existing{};
    const bool exists = stat(path.c_str(), &existing) == 0;
    errno = error ? error.value() : EISDIR;
    if (error || S_ISDIR(existing.st_mode) || (exists && access(path.c_str(), W_OK) != 0)) fail();
    std::random_device device;
    const fs::path partial = target_.parent_path() / fmt::format(".partial-{:08x}{:08x}", device(), device());
    // A replaced file is never more widely readable than it was.
    file_ = std::make_unique<Descriptor>(
        open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL, exists ? existing.st_mode & 0777 : 0666));
    if (file_->number() >= 0) partial_ = partial;
  }
  if (file_->number() < 0) fail();
}

Output::~Output() {
  if (!partial_.empty()) unlink(partial_.c_str());
}

void Output::write_plain(std::string_view bytes) {
  if (!file_->write(bytes)) fail();
}

void Output::compress_waiting(bool all) {
  constexpr std::size_t member_bytes = std::size_t{1} << 20;
  if (!all && waiting_.size() < 2 * member_bytes * thread_count()) return;
  // The last member may be empty, as even an empty file has one.
  std::vector<std::string> members(waiting_.size() / member_bytes + (all ? 1 : 0));
  parallel_for(members.size(), [&](std::size_t i) {
    members[i] = gzip_member(std::string_view(waiting_).substr(i * member_bytes, member_bytes));
  });
  for (const std::string& member : members) write_plain(member);
  waiting_.erase(0, members.size() * member_bytes);
}

void Output::write(std::string_view bytes) {
  if (!compresses_) {
    write_plain(bytes);
    return;
  }
  waiting_ += bytes;
  compress_waiting(false);
}

void Output::finish() {
  if (compresses_) compress_waiting(true);
  if (!partial_.empty() && fsync(file_->number()) != 0) fail();
}

void Output::commit() {
  finish();
  if (!partial_.empty() && rename(partial_.c_str(), target_.c_str()) != 0) fail();
  partial_.clear();
}

bool Output::commit_if_new() {
  finish();
  if (link(partial_.c_str(), target_.c_str()) == 0) return true;
  if (errno == EEXIST) return false;
  // Some file systems have no hard links.
  if (rename(partial_.c_str(), target_.c_str()) != 0) fail();
  return true;
}

void Output::check_writable(const std::string& path) { const Output discarded(path); }

void Output::fail() const { throw Error(fmt::format("{}: cannot write: {}", name_, system_message())); }

}  // namespace oncoloom::io
