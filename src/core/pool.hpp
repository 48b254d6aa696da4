#pragma once

#include <cstddef>
#include <functional>

/// The threads behind parallel_for. They are started when first needed, and last as long as the process.
namespace oncoloom::pool {

/// Calls `work` here, and on up to `helpers` of the pool's threads that are idle, or become so, before one of
/// those calls returns. It never waits for a thread that has not begun, so one that the system has put aside
/// holds nothing up. Helpers take on this thread's floating-point mode. `work` must not throw.
void share(std::size_t helpers, const std::function<void()>& work);

/// How many threads could help at this moment, each on a CPU of its own.
[[nodiscard]] std::size_t spare_threads();

}  // namespace oncoloom::pool
