#include "oncoloom/run/scheduler.hpp"

#include <fmt/format.h>

#include <chrono>
#include <mutex>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/run/directory.hpp"

namespace oncoloom::run {
namespace {

using Clock = std::chrono::steady_clock;

/// The most work that a killed process loses, and so also the least that a batch file holds.
constexpr std::chrono::seconds publishing_interval{10};

/// What the threads of one call share: their progress, and the units waiting to be published.
class Board {
 public:
  Board(std::string_view task, std::size_t units, Directory* directory, Monitor& monitor)
      : task_(task), units_(static_cast<double>(units)), directory_(directory), monitor_(monitor) {}

  void advance(double units) {
    const std::scoped_lock lock(mutex_);
    done_ += units;
    if (Clock::now() - published_ >= publishing_interval) publish();
    monitor_.progress(task_, done_ / units_);
  }

  void add(const std::string& id, const Archive& result) {
    const std::scoped_lock lock(mutex_);
    if (directory_ != nullptr) waiting_.emplace(id, &result);
  }

  /// The caller holds the lock, or is the only thread left.
  void publish() {
    if (waiting_.empty()) return;
    directory_->publish(waiting_);
    waiting_.clear();
    published_ = Clock::now();
  }

 private:
  std::string_view task_;
  double units_;
  Directory* directory_;
  Monitor& monitor_;
  std::mutex mutex_;
  double done_ = 0;
  std::map<std::string, const Archive*> waiting_;
  Clock::time_point published_ = Clock::now();
};

/// Adds one unit's progress to the board.
class UnitMonitor : public Stage {
 public:
  UnitMonitor(Monitor& whole, Board& board) : Stage(whole, 0, 1), board_(board) {}

  void progress(std::string_view /*task*/, double fraction) override {
    // Steps can take microseconds, so most calls must not touch the shared lock.
    const Clock::time_point now = Clock::now();
    if (fraction < 1 && now - reported_at_ < std::chrono::milliseconds(20)) return;
    reported_at_ = now;
    board_.advance(fraction - std::exchange(reported_, fraction));
  }

 private:
  Board& board_;
  double reported_ = 0;
  Clock::time_point reported_at_;
};

}  // namespace

std::vector<Archive> Scheduler::run(std::string_view task, const Names& ids,
                                    const std::function<Archive(Unit&)>& work) {
  const Clock::time_point start = Clock::now();
  const Shard shard = execution_.shard.value_or(Shard{});
  UnitResults stored =
      execution_.directory != nullptr ? execution_.directory->load_units(monitor_) : UnitResults();
  std::vector<Archive> results(ids.size());
  Indices missing;
  std::size_t resumed = 0;
  for (Index i = 0; i < ids.size(); ++i) {
    if (const auto found = stored.find(ids[i]); found != stored.end()) {
      results[i] = std::move(found->second);
      ++resumed;
    } else if (i % shard.count == shard.index - 1) {
      missing.push_back(i);
    }
  }
  if (resumed > 0) {
    monitor_.note(fmt::format("{}: {} of {} units are already done", task, resumed, ids.size()));
  }

  Board board(task, missing.size(), execution_.directory, monitor_);
  try {
    parallel_for(missing.size(), execution_.threads, [&](std::size_t position) {
      const Index i = missing[position];
      UnitMonitor monitor(monitor_, board);
      monitor.progress(task, 0);
      Unit unit{i, random("unit").derive(ids[i]), monitor};
      results[i] = work(unit);
      board.add(ids[i], results[i]);
      monitor.progress(task, 1);
    });
  } catch (...) {
    board.publish();
    throw;
  }
  board.publish();
  seconds_ += std::chrono::duration<double>(Clock::now() - start).count();
  if (execution_.shard) {
    monitor_.note(fmt::format("shard {}/{} did {} units; run the command without --shard for the results",
                              shard.index, shard.count, missing.size()));
    throw ShardFinished();
  }
  return results;
}

}  // namespace oncoloom::run
