#include "oncoloom/stats/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/sorting.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {
namespace {

/// Moves the values for which `is_low` holds to the front, without a branch, and counts them.
template <class IsLow>
std::size_t partition(std::span<double> values, IsLow is_low) {
  std::size_t low = 0;
  for (double& place : values) {
    const double value = place;
    place = values[low];
    values[low] = value;
    low += static_cast<std::size_t>(is_low(value));
  }
  return low;
}

/// The value that sorting would put at `place`, and the next, which is infinite after the last.
std::pair<double, double> order_statistics(std::span<double> rest, std::size_t place) {
  double next = std::numeric_limits<double>::infinity();  // the least of those set aside above
  const auto least_after = [&](std::size_t i) {
    for (const double value : rest.subspan(i + 1)) next = std::min(next, value);
    return next;
  };
  // After so many poor pivots, the library's guarantee of linear time takes over.
  for (int round = 0; round < 40 && rest.size() > 3; ++round) {
    const auto [first, last] = std::minmax(rest.front(), rest.back());
    const double pivot = std::min(std::max(rest[rest.size() / 2], first), last);
    std::size_t low = partition(rest, [pivot](double value) { return value < pivot; });
    if (low == 0) {
      low = partition(rest, [pivot](double value) { return value <= pivot; });
      if (place < low) return {pivot, place + 1 < low ? pivot : least_after(place)};
    }
    if (place < low) {
      rest = rest.first(low);
      next = pivot;
    } else {
      rest = rest.subspan(low);
      place -= low;
    }
  }
  std::ranges::nth_element(rest, rest.begin() + static_cast<std::ptrdiff_t>(place));
  return {rest[place], least_after(place)};
}

}  // namespace

double quantile(std::vector<double> values, double probability) {
  if (values.empty()) return not_available;
  const double position = probability * static_cast<double>(values.size() - 1);
  const auto place = static_cast<std::size_t>(position);
  const auto [below, above] = order_statistics(values, place);
  const double beyond = position - static_cast<double>(place);
  return beyond == 0 ? below : std::lerp(below, above, beyond);
}

Ranks rank(std::span<const double> values) {
  using Placed = std::pair<double, Index>;
  std::vector<Placed> sorted(values.size());
  for (Index i = 0; i < values.size(); ++i) sorted[i] = {values[i], i};
  sort_by(std::span(sorted), [](const Placed& placed) { return placed.first; });
  Ranks ranks{std::vector<double>(values.size()), Indices(values.size())};
  const double mean = static_cast<double>(values.size() + 1) / 2;
  double squares = 0;
  for_each_tie(sorted, &Placed::first, [&](std::size_t first, std::size_t last) {
    const double shared = static_cast<double>(static_cast<std::int64_t>(first + last + 1)) / 2;
    for (std::size_t i = first; i < last; ++i) {
      ranks.values[ranks.order[i] = sorted[i].second] = shared;
      squares += (shared - mean) * (shared - mean);
    }
  });
  ranks.squares = squares;
  return ranks;
}

MannWhitney mann_whitney(const Ranks& ranks, std::span<const Index> group) {
  const auto all = static_cast<double>(ranks.values.size());
  const auto own = static_cast<double>(group.size());
  const double pairs = own * (all - own);
  double u = -own * (own + 1) / 2;
  for (const Index i : group) u += ranks.values[i];
  const double variance = pairs * ranks.squares / (all * (all - 1));
  if (!(variance > 0)) return {u + 0.0};
  return {u, normal_two_sided(std::max(0.0, std::abs(u - pairs / 2) - 0.5) / std::sqrt(variance))};
}

double correlation_p(double r, std::size_t count) {
  if (count < 3 || std::isnan(r)) return not_available;
  const auto freedom = static_cast<double>(count - 2);
  return std::abs(r) >= 1 ? 0 : t_two_sided(r * std::sqrt(freedom / (1 - r * r)), freedom);
}

}  // namespace oncoloom::stats
