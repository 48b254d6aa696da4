#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/parallel.hpp"

/// Sorting by a number. Dealing the rows into bins leaves few comparisons for the CPU to mispredict.
namespace oncoloom::stats {
namespace sorting {

inline constexpr std::size_t few = 24;        ///< As many rows as insertion sorts best.
inline constexpr std::size_t cached = 16384;  ///< More rows than this go to fewer bins, a thread to each.

/// Whole numbers in the order of the doubles.
inline std::uint64_t ordered_bits(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // which makes -0 a 0
  return bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

/// Moves rows that are nearly in order to `to`, which may be the same place.
template <class Row, class Key>
void insert_all(std::span<Row> from, std::span<Row> to, const Key& key) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    Row row = std::move(from[i]);
    const double own = key(row);
    std::size_t place = i;
    for (; place > 0 && own < key(to[place - 1]); --place) to[place] = std::move(to[place - 1]);
    to[place] = std::move(row);
  }
}

/// Moves the rows to `to`, bin by bin, and returns the start and size of each bin that has more than a few.
template <class Row, class BinOf>
auto deal(std::span<Row> from, std::span<Row> to, std::size_t bins, const BinOf& bin_of) {
  Indices places(bins);
  for (const Row& row : from) ++places[bin_of(row)];
  std::vector<std::pair<Index, Index>> crowded;
  Index start = 0;
  for (Index& place : places) {
    if (place > few) crowded.emplace_back(start, place);
    start += std::exchange(place, start);
  }
  for (Row& row : from) to[places[bin_of(row)]++] = std::move(row);
  return crowded;
}

/// Bins are even in value, and at the next level even in bits, which spreads p-values and skewed counts.
template <class Row, class Key>
void sort(std::span<Row> rows, std::span<Row> spare, const Key& key, bool by_value) {
  double low = key(rows[0]);
  double high = low;
  for (const Row& row : rows) {
    if (std::isnan(key(row))) throw InputError("a value that was to be ranked is not a number");
    low = std::min(low, key(row));
    high = std::max(high, key(row));
  }
  if (low == high) return;
  const std::size_t bins = rows.size() > cached ? 1024 : std::bit_ceil(rows.size());
  const double scale = static_cast<double>(bins - 1) / (high - low);
  const std::uint64_t origin = ordered_bits(low);
  const auto shift = std::bit_width((ordered_bits(high) - origin) / bins);
  const auto crowded =
      by_value && std::isnormal(scale)
          ? deal(rows, spare, bins,
                 [&](const Row& row) { return static_cast<Index>((key(row) - low) * scale); })
          : deal(rows, spare, bins,
                 [&](const Row& row) { return (ordered_bits(key(row)) - origin) >> shift; });
  const auto sort_bin = [&](std::size_t bin) {
    const auto [start, size] = crowded[bin];
    sort(spare.subspan(start, size), rows.subspan(start, size), key, !by_value);
  };
  parallel_for(crowded.size(), std::cref(sort_bin), rows.size() > cached ? SIZE_MAX : 1);
  insert_all(spare, rows, key);
}

}  // namespace sorting

/// Puts the rows in ascending order of key(row), a double that is not NaN. Ties keep their order.
/// It needs as much memory again.
template <class Row, class Key>
void sort_by(std::span<Row> rows, const Key& key) {
  if (rows.size() <= sorting::few) {
    sorting::insert_all(rows, rows, key);
    return;
  }
  std::vector<Row> spare(rows.size());
  sorting::sort(rows, std::span(spare), key, true);
}

}  // namespace oncoloom::stats
