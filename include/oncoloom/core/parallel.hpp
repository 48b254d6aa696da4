#pragma once

#include <cstddef>
#include <functional>

namespace oncoloom {

/// The CPUs this process may use: the least of its affinity mask, its cgroup's quota and Slurm's grant.
[[nodiscard]] int available_threads();

/// Calls work(0) to work(count - 1), handing indices to threads as they come free.
/// After a failure no more are started, and the exception of the lowest index is rethrown.
/// Called from within `work`, it starts no threads, but is joined by those that the outer call has left idle.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace oncoloom
