#include <cmath>

#include "oncoloom/core/random.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "oncoloom/stats/sorting.hpp"
#include "support/files.hpp"

namespace oncoloom::test {
namespace {

/// Even, tied, skewed as p-values are, and with both zeros and both infinities.
std::vector<std::vector<double>> awkward_values(std::size_t count) {
  Random random(count);
  std::vector<std::vector<double>> all(5);
  for (std::size_t i = 0; i < count; ++i) {
    all[0].push_back(random.normal());
    all[1].push_back(random.below(4));
    all[2].push_back(std::pow(random.uniform(), 300));
    all[3].push_back(std::array{0.0, -0.0, HUGE_VAL, -HUGE_VAL, 1e308, random.normal()}[random.below(6)]);
    all[4].push_back(static_cast<double>(std::min(i, count - i)));
  }
  return all;
}

TEST(SortBy, IsAStableSort) {
  const Threads threads(2);
  for (const std::size_t count : {0, 1, 24, 25, 1000, 20000}) {
    for (const std::vector<double>& values : awkward_values(count)) {
      const auto key = [&](Index i) { return values[i]; };
      Indices expected = all_indices(count);
      Indices order = expected;
      std::ranges::sort(expected, {}, [&](Index i) { return std::pair(values[i], i); });
      stats::sort_by(std::span(order), key);
      EXPECT_TRUE(order == expected) << count;
    }
  }
}

TEST(Quantile, LiesBetweenTheSortedValues) {
  for (const std::size_t count : {1, 2, 5, 6, 30, 1002}) {
    for (std::vector<double> values : awkward_values(count)) {
      for (double& value : values) value = std::clamp(value, -1e300, 1e300);
      std::vector<double> sorted = values;
      std::ranges::sort(sorted);
      for (const double probability : {0.0, 0.025, 0.25, 0.5, 0.975, 1.0}) {
        const double place = probability * static_cast<double>(count - 1);
        EXPECT_EQ(stats::quantile(values, probability),
                  std::lerp(sorted[std::floor(place)], sorted[std::ceil(place)], place - std::floor(place)));
      }
    }
  }
}

}  // namespace
}  // namespace oncoloom::test
