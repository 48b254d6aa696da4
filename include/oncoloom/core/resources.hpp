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

/// While it lives, its thread may ask for `bytes` more than are left, as it frees that many while it fills
/// the new ones. That is no help against `ulimit`, which counts memory from when it is asked for.
class Releasing {
 public:
  explicit Releasing(double bytes);
  Releasing(const Releasing&) = delete;
  Releasing& operator=(const Releasing&) = delete;
  ~Releasing();

 private:
  double bytes_;
};

/// "1.5 GB".
[[nodiscard]] std::string spell_bytes(double bytes);

}  // namespace oncoloom
