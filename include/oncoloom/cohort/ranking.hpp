#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <vector>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/sorting.hpp"

/// The order of tests. A row has a `p`, a `q`, and a strength() that settles it where p is too small to hold.
namespace oncoloom::cohort {

template <class Row>
[[nodiscard]] double rank_of(const Row& row) {
  return row.p > 0 ? row.p : row.p == 0 ? -row.strength() : 2;
}

/// The `most` best-ranked rows that have a p, from rows in any order. Those with a q come first.
template <class Row>
[[nodiscard]] std::vector<Row> leading(const std::vector<Row>& rows, std::size_t most) {
  Indices order = indices_where(rows.size(), [&](Index i) { return !std::isnan(rows[i].p); });
  most = std::min(most, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(most), {},
                            [&](Index i) { return std::tuple(std::isnan(rows[i].q), rank_of(rows[i]), i); });
  return pick(rows, std::span(order).first(most));
}

/// Sorts the rows by rank, first those with a p that `counts` accepts, and gives those a q. Rows that tie
/// keep their order. `left_out` tests with a larger p have no row.
template <class Row, class Counts>
void adjust_and_rank(std::span<Row> rows, Counts counts, std::size_t left_out = 0) {
  const auto is_test = [&](const Row& row) { return !std::isnan(row.p) && counts(row); };
  const auto rest = std::ranges::stable_partition(rows, is_test);
  const std::span<Row> tests = rows.first(rows.size() - rest.size());
  for (const std::span<Row> part : {tests, rows.subspan(tests.size())}) {
    stats::sort_by(part, [](const Row& row) { return rank_of(row); });
  }
  stats::set_q_values(tests, tests.size() + left_out);
}

template <class Row>
void adjust_and_rank(std::vector<Row>& rows) {
  adjust_and_rank(std::span(rows), [](const Row&) { return true; });
}

}  // namespace oncoloom::cohort
