#include "oncoloom/run/estimate.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <numbers>
#include <vector>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::run {
namespace {

constexpr double seconds_for_one = 0.6;
constexpr double seconds_for_all = 4;
constexpr double megabyte = 1 << 20;

/// Of the processor, so that other jobs do not change the estimate.
double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double resident_megabytes() { return resident_memory() / megabyte; }

/// Watches one unit, and stops it once its pace is known.
class Stopwatch : public Monitor {
 public:
  void progress(std::string_view /*task*/, double fraction) override {
    if (fraction <= 0) return;
    // What comes before the first step is paid once, however many follow.
    if (first_.fraction == 0) first_ = {cpu_seconds(), fraction};
    last_ = {cpu_seconds(), fraction};
    if (last_.seconds - first_.seconds < seconds_for_one || fraction <= first_.fraction) return;
    megabytes = resident_megabytes();
    throw Interrupted();
  }

  [[nodiscard]] double elapsed() const { return cpu_seconds() - start_; }
  [[nodiscard]] double projected() const {
    return first_.seconds - start_ +
           (last_.seconds - first_.seconds) * (1 - first_.fraction) / (last_.fraction - first_.fraction);
  }

  double megabytes = 0;

 private:
  struct Reading {
    double seconds = 0;
    double fraction = 0;
  };
  double start_ = cpu_seconds();
  Reading first_;
  Reading last_;
};

}  // namespace

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

Estimate estimate(std::size_t count, int threads,
                  const std::function<std::size_t(std::size_t, Monitor&)>& try_unit) {
  Estimate found;
  found.to_do = count;
  const double start = cpu_seconds();
  const double resident = resident_megabytes();
  const double earlier_peak = peak_megabytes();
  double with_one = resident;
  double seconds = 0;
  double result_bytes = 0;
  std::vector<bool> tried(count);
  for (double place = 0.5; found.tried < count && cpu_seconds() - start < seconds_for_all; ++found.tried) {
    // Steps of the golden ratio spread any number of trials evenly.
    auto unit = static_cast<std::size_t>(place * static_cast<double>(count));
    place = std::fmod(place + std::numbers::phi, 1);
    while (tried[unit]) unit = (unit + 1) % count;
    tried[unit] = true;
    Stopwatch watch;
    double own = 0;
    try {
      result_bytes += static_cast<double>(try_unit(unit, watch));
      own = watch.elapsed();
    } catch (const Interrupted&) {
      own = watch.projected();
    }
    seconds += own;
    found.longest_seconds = std::max(found.longest_seconds, own);
    with_one = std::max({with_one, watch.megabytes, resident_megabytes()});
  }
  if (peak_megabytes() > earlier_peak) with_one = peak_megabytes();

  const double scale =
      static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(1, found.tried));
  const auto workers = static_cast<double>(std::clamp<std::size_t>(count, 1, threads));
  found.core_seconds = seconds * scale;
  found.seconds = std::max(found.core_seconds / workers, found.longest_seconds);
  found.megabytes =
      std::max(earlier_peak, resident + workers * (with_one - resident) + scale * result_bytes / megabyte);
  return found;
}

}  // namespace oncoloom::run
