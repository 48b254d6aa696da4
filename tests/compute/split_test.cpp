#include "oncoloom/compute/split.hpp"

#include <atomic>
#include <latch>
#include <limits>
#include <mutex>
#include <set>
#include <thread>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

using compute::Part;
using compute::Split;

constexpr std::size_t costly = 1 << 30;

TEST(Split, CoversEveryItemOnceAndLeavesSmallWorkWhole) {
  EXPECT_EQ(Split(1000, 100).parts(), 1U);
  EXPECT_EQ(Split(135, costly, {.least = 20, .step = 8}).parts(), 4U);
  const Threads threads(5);
  for (const std::size_t items : {0, 1, 17, 135, 5259}) {
    std::vector<int> visits(items);
    Split(items, costly, {.step = 8}).run([&](Part part) {
      EXPECT_EQ(part.first % 8, 0U);
      for (std::size_t i = 0; i < part.count; ++i) ++visits[part.first + i];
    });
    EXPECT_EQ(visits, std::vector<int>(items, 1));
  }
}

TEST(Split, AHelperHasItsOwnScratchAndTheCallersFloatMode) {
  if (available_threads() < 2) GTEST_SKIP() << "one CPU";
  const Threads threads(2);
  const compute::FlushDenormals flush;
  const compute::Scratch scratch;
  std::latch both(2);
  float* addresses[2] = {};
  Split(2, costly).run([&](Part part) {
    both.arrive_and_wait();
    addresses[part.index] = scratch.take(3, 5).address;
    volatile float smallest = std::numeric_limits<float>::min();
    EXPECT_EQ(smallest / 4, 0);
  });
  EXPECT_NE(addresses[0], addresses[1]);
}

TEST(Split, UsesNoMoreThreadsThanCpusAndPassesOnFailures) {
  const Threads threads(available_threads() + 8);
  std::mutex mutex;
  std::set<std::thread::id> used;
  Split(32, costly).run([&](Part) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    const std::scoped_lock lock(mutex);
    used.insert(std::this_thread::get_id());
  });
  EXPECT_LE(std::ssize(used), available_threads());
  EXPECT_THAT(error_of([] { Split(32, costly).run([](Part) { throw Error("no room"); }); }),
              HasSubstr("no room"));
}

TEST(Split, NestsInLoopsThatNest) {
  const Threads threads(6);
  std::atomic<std::size_t> sum = 0;
  for (int round = 0; round < 200; ++round) {
    parallel_for(3, [&](std::size_t) {
      parallel_for(4, [&](std::size_t) { Split(100, costly).run([&](Part part) { sum += part.count; }); });
    });
  }
  EXPECT_EQ(sum, 200U * 3 * 4 * 100);
}

}  // namespace
}  // namespace oncoloom::test
