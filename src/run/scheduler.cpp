#include "oncoloom/run/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/run/directory.hpp"
#include "oncoloom/run/estimate.hpp"
#include "oncoloom/run/units.hpp"

namespace oncoloom::run {
namespace {

using Clock = std::chrono::steady_clock;

/// What the threads of one call share: their progress, and the run directory if there is one.
class Board {
 public:
  Board(std::string_view task, Directory* directory, Monitor& monitor)
      : task_(task),
        directory_(directory),
        store_(directory != nullptr ? directory->units() : ""),
        monitor_(monitor) {}

  [[nodiscard]] bool keeps() const { return directory_ != nullptr; }
  void load(const std::function<void(const std::string&, Archive)>& use) {
    if (!keeps()) return;
    bool checked = false;
    store_.load(monitor_, [&](UnitResults units) {
      // Another process may have claimed the directory since it was opened.
      if (!std::exchange(checked, true)) directory_->check_same_run();
      for (auto& [id, unit] : units) use(id, std::move(unit));
    });
  }
  [[nodiscard]] Archive load_unfinished(const std::string& id) const {
    return store_.load_unfinished(id, monitor_);
  }
  void save_unfinished(const std::string& id, Archive state) {
    const std::scoped_lock lock(mutex_);
    directory_->claim();
    store_.save_unfinished(id, std::move(state));
  }

  void expect(std::size_t units) { units_ = static_cast<double>(units); }
  void advance(double units) {
    const std::scoped_lock lock(mutex_);
    done_ += units;
    if (store_.is_full() || Clock::now() >= next_publication_) publish();
    monitor_.progress(task_, done_ / units_);
  }

  void add(const std::string& id, const Archive& result) {
    const std::scoped_lock lock(mutex_);
    if (keeps()) store_.add(id, result);
  }

  /// The caller holds the lock, or is the only thread left. A unit is safe as soon as it ends, unless they
  /// come so fast that writing would take over a fiftieth of the time; a kill then loses ten seconds at most.
  void publish() {
    if (!store_.has_waiting()) return;
    const Clock::time_point start = Clock::now();
    directory_->claim();
    store_.publish();
    next_publication_ =
        Clock::now() + std::min<Clock::duration>(50 * (Clock::now() - start), std::chrono::seconds(10));
  }

 private:
  std::string_view task_;
  Directory* directory_;
  UnitStore store_;
  Monitor& monitor_;
  std::mutex mutex_;
  double units_ = 1;
  double done_ = 0;
  Clock::time_point next_publication_;
};

/// Adds one unit's progress to the board, and holds its saved state.
class UnitMonitor : public Stage {
 public:
  UnitMonitor(Monitor& whole, Board& board, Archive saved)
      : Stage(whole, 0, 1), board_(board), saved_(std::move(saved)) {}

  void progress(std::string_view /*task*/, double fraction) override {
    // Steps can take microseconds, so most calls must not touch the shared lock.
    const Clock::time_point now = Clock::now();
    if (fraction < 1 && now - reported_at_.load() < std::chrono::milliseconds(20)) return;
    reported_at_ = now;
    board_.advance(fraction - reported_.exchange(fraction));
  }
  Archive* saved_state() override { return board_.keeps() ? &saved_ : nullptr; }

 private:
  Board& board_;
  Archive saved_;
  std::atomic<double> reported_ = 0;
  std::atomic<Clock::time_point> reported_at_;
};

}  // namespace

std::vector<Archive> Scheduler::run(std::string_view task, const Names& ids,
                                    const std::function<Archive(Unit&)>& work, double unit_bytes) {
  std::vector<Archive> results(ids.size());
  run_each(
      task, ids, work, [&](std::size_t i, Archive result) { results[i] = std::move(result); }, unit_bytes);
  return results;
}

void Scheduler::run_each(std::string_view task, const Names& ids, const std::function<Archive(Unit&)>& work,
                         const std::function<void(std::size_t, Archive)>& take, double unit_bytes) {
  const Clock::time_point start = Clock::now();
  const Shard shard = execution_.shard.value_or(Shard{});
  std::mutex taking;
  const auto hand_over = [&](Index i, Archive result) {
    const std::scoped_lock lock(taking);
    if (!execution_.shard && !execution_.dry_run) take(i, std::move(result));
  };
  Board board(task, execution_.directory, monitor_);
  const NameIndex index(ids);
  std::vector<bool> stored(ids.size());
  board.load([&](const std::string& id, Archive result) {
    const Index i = index.find(id);
    if (i == absent || stored[i]) return;
    stored[i] = true;
    hand_over(i, std::move(result));
  });
  const Indices missing =
      indices_where(ids.size(), [&](Index i) { return !stored[i] && i % shard.count == shard.index - 1; });
  const auto resumed = std::count(stored.begin(), stored.end(), true);
  if (resumed > 0) {
    monitor_.note(fmt::format("{}: {} of {} units are already done", task, resumed, ids.size()));
  }
  const auto work_on = [&](Index i, Monitor& monitor) {
    Unit unit{i, random("unit").derive(ids[i]), monitor};
    return work(unit);
  };

  const std::size_t at_once = fit_in_memory(missing.empty() ? 0 : unit_bytes, task);
  if (at_once < std::min<std::size_t>(missing.size(), execution_.threads)) {
    monitor_.note(
        fmt::format("{}: {} at a time, as each needs about {}", task, at_once, spell_bytes(unit_bytes)));
  }
  const Threads threads(execution_.dry_run ? 1 : execution_.threads);

  if (execution_.dry_run) {
    Estimate found = estimate(
        missing.size(), execution_.threads,
        [&](std::size_t position, Monitor& monitor) { return size_of(work_on(missing[position], monitor)); });
    found.task = task;
    found.units = ids.size();
    throw Estimate(std::move(found));
  }

  board.expect(missing.size());
  try {
    parallel_for(
        missing.size(),
        [&](std::size_t position) {
          const Index i = missing[position];
          board.advance(0);
          UnitMonitor monitor(monitor_, board, board.load_unfinished(ids[i]));
          Archive result;
          try {
            result = work_on(i, monitor);
          } catch (const Interrupted&) {
            if (Archive* state = monitor.saved_state(); state != nullptr && !state->arrays.empty()) {
              board.save_unfinished(ids[i], std::move(*state));
            }
            throw;
          }
          board.add(ids[i], result);
          hand_over(i, std::move(result));
          monitor.progress(task, 1);
        },
        at_once);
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
}

}  // namespace oncoloom::run
