#include "oncoloom/core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

namespace oncoloom {
namespace {

thread_local int allowed = 1;

}  // namespace

Threads::Threads(int count) : earlier_(std::exchange(allowed, count)) {}

Threads::~Threads() { allowed = earlier_; }

int thread_count() { return allowed; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t at_once) {
  const int threads = allowed;
  const auto workers = static_cast<int>(std::min({static_cast<std::size_t>(threads), count, at_once}));
  if (workers <= 1) {
    for (std::size_t i = 0; i < count; ++i) work(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed = count;
  std::exception_ptr failure;
  const auto take_turns = [&] {
    const Threads inherited(threads);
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
  if (omp_in_parallel() != 0) {
    for (int helper = 1; helper < workers; ++helper) {
#pragma omp task shared(take_turns)
      take_turns();
    }
    take_turns();
#pragma omp taskwait
  } else {
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() < workers) take_turns();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_blocks(std::size_t total, std::size_t size,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  parallel_for((total + size - 1) / size,
               [&](std::size_t block) { work(block * size, std::min(size, total - block * size)); });
}

}  // namespace oncoloom
