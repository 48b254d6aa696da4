#pragma once

#include <exception>
#include <functional>
#include <string>

#include "oncoloom/core/monitor.hpp"

namespace oncoloom::run {

/// The most memory that this process has held.
[[nodiscard]] double peak_megabytes();

/// What a study's units would cost. A dry run throws it, in place of doing them.
struct Estimate : std::exception {
  std::string task;
  std::size_t units = 0;
  std::size_t to_do = 0;  ///< Not yet done, and in this shard.
  std::size_t tried = 0;
  double core_seconds = 0;
  double longest_seconds = 0;  ///< Of those tried.
  double seconds = 0;          ///< On all the threads.
  double megabytes = 0;
};

/// Tries some of `count` units, spread evenly, for a few seconds in all. One that is not finished by then is
/// timed by its progress, which for a training that may stop early gives an upper bound.
/// `try_unit` returns the bytes of the unit's result.
[[nodiscard]] Estimate estimate(std::size_t count, int threads,
                                const std::function<std::size_t(std::size_t, Monitor&)>& try_unit);

}  // namespace oncoloom::run
