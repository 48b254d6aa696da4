#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace oncoloom {

/// While it lives, the loops that its thread starts run on `count` threads. Without one, they run on one.
class Threads {
 public:
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

 private:
  int earlier_;
};

/// How many threads a loop started here could use. No result may depend on it.
[[nodiscard]] int thread_count();

/// Calls work(0) to work(count - 1), `at_once` at most, handing indices to threads as they come free.
/// After a failure no more are started, and the exception of the lowest index is rethrown.
/// Called from within `work`, it starts no threads, but is joined by those that the outer call has left idle.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work,
                  std::size_t at_once = SIZE_MAX);

/// The same over 0 to `total`, in blocks of `size` and a shorter last one: work(first, count).
void parallel_blocks(std::size_t total, std::size_t size,
                     const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace oncoloom
