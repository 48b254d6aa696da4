#pragma once

namespace oncoloom::cli {

/// Under `ulimit -v` or `-d`, as Grid Engine sets them, what threads only reserve counts as used. This keeps
/// that to a small share of the limit, and returns how many of `threads` may then run. Call it before any
/// does.
[[nodiscard]] int fit_threads_to_address_space(int threads);

}  // namespace oncoloom::cli
