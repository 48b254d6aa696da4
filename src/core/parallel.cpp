#include "oncoloom/core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#include "core/pool.hpp"

namespace oncoloom {
namespace {

thread_local int allowed = 1;

}  // namespace

Threads::Threads(int count) : earlier_(std::exchange(allowed, count)) {}

Threads::~Threads() { allowed = earlier_; }

int thread_count() { return allowed; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t at_once) {
  const std::size_t workers = std::min({static_cast<std::size_t>(allowed), count, at_once});
  if (workers <= 1) {
    for (std::size_t i = 0; i < count; ++i) work(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed = count;
  std::exception_ptr failure;
  const auto take_turns = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (i < failed) {
          failed = i;
          failure = std::current_exception();
        }
      }
    }
  };
  pool::share(workers - 1, std::cref(take_turns));
  if (failure) std::rethrow_exception(failure);
}

void parallel_blocks(std::size_t total, std::size_t size,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  parallel_for((total + size - 1) / size,
               [&](std::size_t block) { work(block * size, std::min(size, total - block * size)); });
}

}  // namespace oncoloom
