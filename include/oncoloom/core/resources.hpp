#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// What this job may use. Sizes are bytes, as doubles, so that products of dimensions cannot wrap round.
namespace oncoloom {

/// The least of the affinity mask's CPUs, the cgroup's quota and Slurm's grant.
[[nodiscard]] int available_threads();

/// What is left of the machine's memory, the cgroup's limit, Slurm's grant and `ulimit -v` or `-d`.
[[nodiscard]] double available_memory();
[[nodiscard]] double resident_memory();

/// Throws an Error with the estimate, unless `bytes` more are available. `what` is the subject of "needs".
void require_memory(double bytes, std::string_view what, const std::string& hint = {});

/// How many pieces of work of `bytes` each fit in memory together. One must, as for require_memory().
[[nodiscard]] std::size_t fit_in_memory(double bytes, std::string_view what, const std::string& hint = {});

/// "1.5 GB".
[[nodiscard]] std::string spell_bytes(double bytes);

}  // namespace oncoloom
