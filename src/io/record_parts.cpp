#include <exception>
#include <mutex>

#include "io/records.hpp"
#include "oncoloom/core/parallel.hpp"

// How a file's rows are shared among threads.
namespace oncoloom::io {
namespace {

/// Small enough to stay in a core's cache.
constexpr std::size_t part_bytes = std::size_t{1} << 18;

}  // namespace

Records::Records(const Records* whole)
    : name_(whole->name_), dialect_(whole->dialect_), header_(whole->header_) {}

bool Records::fill(Records& part) {
  part.held_ = part.replayed_ = part.held_bytes_ = 0;
  std::size_t open_lines = 0;  // of a record whose quotes are not yet closed
  while (part.held_bytes_ < part_bytes || (open_lines > 0 && open_lines <= max_lines_in_a_field)) {
    const auto text = next_line();
    if (!text) break;
    if (part.held_ == part.lines_ahead_.size()) part.lines_ahead_.emplace_back();
    NumberedLine& line = part.lines_ahead_[part.held_++];
    line.number = last_line_;
    line.text = *text;
    part.held_bytes_ += text->size() + 1;
    if (open_lines > 0) {
      (joined_ += '\n') += *text;
      open_lines = splitter_.split(joined_, dialect_.separator) ? 0 : open_lines + 1;
    } else if (!is_comment(*text) && !is_empty_row(*text) && !splitter_.closes(*text, dialect_.separator)) {
      joined_ = *text;
      open_lines = 1;
    }
  }
  part.share_read_ = share_read();
  return part.held_ > 0;
}

void Records::for_each_part(const std::function<void(Records&, std::size_t)>& read) {
  std::mutex mutex;
  std::size_t parts = 0;
  bool ended = false;
  std::size_t failed = SIZE_MAX;
  std::exception_ptr failure;
  const auto read_next = [&](Records& part) {
    std::unique_lock lock(mutex);
    if (ended) return false;
    const std::size_t number = parts++;
    try {
      ended = true;
      if (!fill(part)) return false;
      ended = part.held_bytes_ < part_bytes;
      lock.unlock();
      read(part, number);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      ended = true;
      if (number < failed) {
        failed = number;
        failure = std::current_exception();
      }
    }
    return true;
  };
  Records first(this);
  read_next(first);  // a small file starts no threads
  parallel_for(ended ? 0 : thread_count(), [&](std::size_t) {
    Records part(this);
    while (read_next(part)) {
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace oncoloom::io
