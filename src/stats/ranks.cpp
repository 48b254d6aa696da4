#include "oncoloom/stats/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/stats/inference.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {
namespace {

using Placed = std::pair<double, Index>;

/// Deals the values into even bins, and sorts each. That leaves few comparisons for the CPU to mispredict.
std::vector<Placed> in_order(std::span<const double> values) {
  std::vector<Placed> sorted(values.size());
  if (values.empty()) return sorted;
  const std::size_t bins = 2 * values.size();
  const auto range = std::ranges::minmax(values);
  const double scale = static_cast<double>(bins - 1) / (range.max - range.min);
  const auto bin_of = [&](double value) {
    const double place = (value - range.min) * scale;  // not finite if the range is zero or infinite
    return std::isfinite(scale) && place > 0 ? static_cast<std::size_t>(place) : 0;
  };
  Indices ends(bins + 1);
  for (const double value : values) ++ends[bin_of(value) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (Index i = 0; i < values.size(); ++i) sorted[ends[bin_of(values[i])]++] = {values[i], i};
  Index first = 0;
  for (const Index end : ends) {
    if (end - first > 1) std::ranges::sort(sorted.begin() + first, sorted.begin() + end, {}, &Placed::first);
    first = end;
  }
  return sorted;
}

}  // namespace

double quantile(std::vector<double> values, double probability) {
  if (values.empty()) return not_available;
  const double position = probability * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), position - std::floor(position));
}

Ranks rank(std::span<const double> values) {
  const std::vector<Placed> sorted = in_order(values);
  Ranks ranks{std::vector<double>(values.size())};
  for_each_tie(sorted, &Placed::first, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      ranks.values[sorted[i].second] = static_cast<double>(first + last + 1) / 2;
    }
    const auto run = static_cast<double>(last - first);
    ranks.ties += run * run * run - run;
  });
  return ranks;
}

MannWhitney mann_whitney(const Ranks& ranks, std::span<const Index> group) {
  const auto all = static_cast<double>(ranks.values.size());
  const auto own = static_cast<double>(group.size());
  const double pairs = own * (all - own);
  MannWhitney test{-own * (own + 1) / 2};
  for (const Index i : group) test.u += ranks.values[i];
  const double variance = pairs / 12 * (all + 1 - ranks.ties / (all * (all - 1)));
  if (variance > 0) {
    test.p = normal_two_sided(std::max(0.0, std::abs(test.u - pairs / 2) - 0.5) / std::sqrt(variance));
  }
  return test;
}

double correlation_p(double r, std::size_t count) {
  if (count < 3 || std::isnan(r)) return not_available;
  const auto freedom = static_cast<double>(count - 2);
  return std::abs(r) >= 1 ? 0 : t_two_sided(r * std::sqrt(freedom / (1 - r * r)), freedom);
}

}  // namespace oncoloom::stats
