#include "core/pool.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::pool {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;
using namespace std::chrono_literals;

struct Job;

/// A thread, as the others see it.
struct Member {
  int rank = 0;                 ///< From 1 among the pool's own threads.
  const Job* inside = nullptr;  ///< The innermost job that it is working on or waiting for.
  std::atomic<bool> called = false;
  std::condition_variable bell;

  void call() {
    called = true;
    bell.notify_one();
  }
};

struct Job {
  const std::function<void()>& work;
  std::size_t seats;  ///< For further helpers.
  int threads;
  Member& owner;
  const Job* outer;
  std::fenv_t float_mode{};
  std::size_t helpers = 0;  ///< Now at work.

  /// A thread that waits for a job of its own helps only with that job's inner loops. Any other might keep it
  /// for long, or want a lock that it holds.
  [[nodiscard]] bool admits(const Member& member) const {
    const Job* job = this;
    while (job != nullptr && job != member.inside) job = job->outer;
    return seats > 0 && member.rank < threads && job == member.inside;
  }
};

thread_local Member self;

/// A training step's loops come microseconds apart, and waking a thread takes longer than that. So a thread
/// watches for a moment before it sleeps, and for most of that gives way to any other that wants its CPU.
void watch(const std::atomic<bool>& flag) {
  const Clock::time_point start = Clock::now();
  for (Clock::duration waited{}; !flag && waited < 500us; waited = Clock::now() - start) {
    if (waited > 50us) std::this_thread::yield();
  }
}

class Pool {
 public:
  void run(Job& job) {
    Lock lock = acquire();
    open_.push_back(&job);
    recruit();
    lock.unlock();
    self.inside = &job;
    job.work();
    lock = acquire();
    std::erase(open_, &job);
    if (job.helpers > 0) {
      --extra_;
      serve(lock, [&] { return job.helpers == 0; });
      ++extra_;
    }
    self.inside = job.outer;
  }

  [[nodiscard]] int busy() const { return 1 + extra_.load(std::memory_order_relaxed); }

 private:
  /// The lock is held so briefly that sleeping on it seldom pays.
  Lock acquire() {
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return Lock(mutex_);
  }

  /// Calls the same few threads each time, so that their caches stay warm and the others stay asleep.
  void recruit() {
    for (const Job* job : open_) {
      std::size_t wanted = job->seats;
      for (auto member = idle_.begin(); wanted > 0 && member != idle_.end(); ++member) {
        if (!job->admits(**member)) continue;
        (*member)->call();
        --wanted;
      }
      for (; wanted > starting_ && started_ + 1 < std::min(job->threads, most_threads_);) start_thread();
    }
  }

  void start_thread() {
    try {
      std::thread([this, rank = started_ + 1] {
        self.rank = rank;
        Lock lock = acquire();
        --starting_;
        serve(lock, [] { return false; });
      }).detach();
      ++started_;
      ++starting_;
    } catch (const std::system_error&) {
      most_threads_ = started_ + 1;  // the job may have no more, and no result depends on their number
    }
  }

  template <class Done>
  void serve(Lock& lock, Done done) {
    while (!done()) {
      const auto job = std::ranges::find_if(open_, [](const Job* open) { return open->admits(self); });
      if (job != open_.end()) {
        help(**job, lock);
      } else {
        wait(lock);
      }
    }
  }

  void wait(Lock& lock) {
    idle_.insert(std::ranges::upper_bound(idle_, self.rank, {}, &Member::rank), &self);
    self.called = false;
    lock.unlock();
    watch(self.called);
    lock = acquire();
    self.bell.wait(lock, [] { return self.called.load(); });
    std::erase(idle_, &self);
  }

  void help(Job& job, Lock& lock) {
    --job.seats;
    ++job.helpers;
    ++extra_;
    recruit();  // another job may have counted on this thread
    lock.unlock();
    std::fenv_t own_mode;
    std::fegetenv(&own_mode);
    std::fesetenv(&job.float_mode);
    const Job* earlier = std::exchange(self.inside, &job);
    {
      const Threads inherited(job.threads);
      job.work();
    }
    self.inside = earlier;
    std::fesetenv(&own_mode);
    lock = acquire();
    job.seats = 0;
    --extra_;
    if (--job.helpers == 0) job.owner.call();
  }

  std::mutex mutex_;
  std::vector<Job*> open_;
  std::vector<Member*> idle_;  ///< By rank.
  int started_ = 0;
  std::size_t starting_ = 0;
  int most_threads_ = INT32_MAX;
  alignas(64) std::atomic<int> extra_ = 0;  ///< Helpers at work, less owners that are waiting.
};

/// Never destroyed, as its threads are still waiting on it when the process ends.
Pool& the_pool() {
  static Pool& pool = *new Pool;
  return pool;
}

}  // namespace

void share(std::size_t helpers, const std::function<void()>& work) {
  Job job{work, helpers, thread_count(), self, self.inside};
  std::fegetenv(&job.float_mode);
  the_pool().run(job);
}

std::size_t spare_threads() {
  if (thread_count() == 1) return 0;
  static const int cpus = available_threads();
  return std::max(0, std::min(thread_count(), cpus) - the_pool().busy());
}

}  // namespace oncoloom::pool
