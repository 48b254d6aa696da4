#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::run {

class Directory;

/// Share `index` of `count`, from 1.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

struct Execution {
  std::uint64_t seed = 1;
  int threads = 1;
  Directory* directory = nullptr;  ///< Keeps finished units, and supplies those of earlier calls.
  std::optional<Shard> shard;      ///< Needs a directory.
  bool dry_run = false;            ///< Scheduler::run() then throws an Estimate.
};

/// One independent piece of a study, while it runs.
struct Unit {
  std::size_t index;  ///< Among the ids given to Scheduler::run().
  Random random;      ///< From the seed and the unit's id alone.
  Monitor& monitor;
};

/// Ends a sharded call once its share is published: what follows needs every unit.
struct ShardFinished : std::exception {};

/// Runs a study's units. Threads, resuming and shards are one mechanism here, and none changes a result.
/// While it lives, the loops between the units use its threads too.
class Scheduler {
 public:
  Scheduler(Execution execution, Monitor& monitor)
      : execution_(execution), monitor_(monitor), threads_(execution.threads) {}

  [[nodiscard]] Monitor& monitor() const { return monitor_; }
  /// A stream for what all units share, such as a split.
  [[nodiscard]] Random random(std::string_view purpose) const {
    return Random(execution_.seed).derive(purpose);
  }

  /// The result of each unit, in the order of `ids`, which is also the order in which they start.
  /// An id must determine its result, given the run's options. Finished units are published in batches,
  /// also when another fails or the work is cancelled, as is the state that a cancelled unit leaves with its
  /// monitor.
  /// A shard throws ShardFinished instead of returning.
  /// `unit_bytes` is the memory that the largest unit adds: no more run at once than fit, and one must.
  std::vector<Archive> run(std::string_view task, const Names& ids, const std::function<Archive(Unit&)>& work,
                           double unit_bytes = 0);
  /// The same, for results too many to hold: take(index, result) gets each once, in any order and one at a
  /// time. A shard or a dry run gives it none.
  void run_each(std::string_view task, const Names& ids, const std::function<Archive(Unit&)>& work,
                const std::function<void(std::size_t, Archive)>& take, double unit_bytes = 0);

  /// The time spent in run() so far.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  Execution execution_;
  Monitor& monitor_;
  Threads threads_;
  double seconds_ = 0;
};

}  // namespace oncoloom::run
