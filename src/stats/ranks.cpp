#include "oncoloom/stats/ranks.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/stats/inference.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {

double quantile(std::vector<double> values, double probability) {
  if (values.empty()) return not_available;
  const double position = probability * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), position - std::floor(position));
}

Ranks rank(std::span<const double> values) {
  using Placed = std::pair<double, Index>;
  std::vector<Placed> sorted;
  sorted.reserve(values.size());
  for (Index i = 0; i < values.size(); ++i) sorted.emplace_back(values[i], i);
  std::ranges::sort(sorted, {}, &Placed::first);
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
