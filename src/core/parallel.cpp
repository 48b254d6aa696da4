#include "oncoloom/core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>

namespace oncoloom {
namespace {

/// The tightest CPU quota from this process's cgroup up to the root, in whole CPUs, or `limit`.
int within_cgroup_quota(int limit) {
  const auto apply = [&](std::istream& quota_file, std::istream& period_file) {
    double quota = 0;  // "max" (version 2) and -1 (version 1) mean none
    double period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      limit = std::min(limit, static_cast<int>(std::ceil(quota / period)));
    }
  };
  const std::filesystem::path root = "/sys/fs/cgroup";
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      std::ifstream both(root / group / "cpu.max");
      apply(both, both);
      if (group.empty()) break;
    }
  }
  std::ifstream quota(root / "cpu/cpu.cfs_quota_us");
  std::ifstream period(root / "cpu/cpu.cfs_period_us");
  apply(quota, period);
  return limit;
}

}  // namespace

int available_threads() {
  int threads = within_cgroup_quota(omp_get_num_procs());
  if (const char* text = std::getenv("SLURM_CPUS_PER_TASK")) {
    if (const long granted = std::strtol(text, nullptr, 10); granted > 0 && granted < threads) {
      threads = static_cast<int>(granted);
    }
  }
  return threads;
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  if (threads <= 1 || count <= 1) {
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
  if (omp_in_parallel() != 0) {
    for (std::size_t helper = 1; helper < std::min<std::size_t>(threads, count); ++helper) {
#pragma omp task shared(take_turns)
      take_turns();
    }
    take_turns();
#pragma omp taskwait
  } else {
#pragma omp parallel num_threads(threads)
    take_turns();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace oncoloom
