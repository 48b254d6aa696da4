#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/stats/inference.hpp"

namespace oncoloom::cohort {

/// Rows with a q come first, and then it goes by p.
template <class Row>
[[nodiscard]] std::pair<bool, double> rank_of(const Row& row) {
  return {std::isnan(row.q), std::isnan(row.p) ? 2 : row.p};
}

/// The `most` best-ranked rows that have a p, from rows in any order.
template <class Row>
[[nodiscard]] std::vector<Row> leading(const std::vector<Row>& rows, std::size_t most) {
  Indices order = indices_where(rows.size(), [&](Index i) { return !std::isnan(rows[i].p); });
  std::ranges::stable_sort(order, {}, [&](Index i) { return rank_of(rows[i]); });
  return pick(rows, std::span(order).first(std::min(most, order.size())));
}

/// Sets each row's q from the p of those that `counts` accepts, and sorts them by rank.
/// Rows that tie keep their order.
template <class Row, class Counts>
void adjust_and_rank(std::vector<Row>& rows, Counts counts) {
  std::vector<double> p;
  p.reserve(rows.size());
  for (const Row& row : rows) p.push_back(counts(row) ? row.p : not_available);
  const std::vector<double> q = stats::benjamini_hochberg(p);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].q = q[i];
  std::ranges::stable_sort(rows, {}, rank_of<Row>);
}

template <class Row>
void adjust_and_rank(std::vector<Row>& rows) {
  adjust_and_rank(rows, [](const Row&) { return true; });
}

}  // namespace oncoloom::cohort
