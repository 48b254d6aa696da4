#include "cli/address_space.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>

namespace oncoloom::cli {

int fit_threads_to_address_space(int threads) {
  constexpr rlim_t stack_bytes = 4 << 20;
  constexpr rlim_t arena_bytes = 64 << 20;  // glibc's
  rlimit mapped{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &mapped);
  getrlimit(RLIMIT_DATA, &data);
  const rlim_t limit = std::min(mapped.rlim_cur, data.rlim_cur);
  if (limit == RLIM_INFINITY) return threads;

  // Each stack would otherwise be as large as `ulimit -s`, which Grid Engine sets to the whole limit.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  const auto within_a_sixteenth = [&](rlim_t each) {
    return static_cast<int>(std::min<rlim_t>(threads, 1 + limit / 16 / each));
  };
  mallopt(M_ARENA_MAX, within_a_sixteenth(arena_bytes));
  return within_a_sixteenth(stack_bytes);
}

}  // namespace oncoloom::cli
