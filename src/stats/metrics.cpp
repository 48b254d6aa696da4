#include "oncoloom/stats/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "oncoloom/core/matrix.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {
namespace {

double centred_product(std::span<const double> x, std::span<const double> y) {
  const double x_mean = mean(x);
  const double y_mean = mean(y);
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - x_mean) * (y[i] - y_mean);
  return sum;
}

bool is_constant(std::span<const double> values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

}  // namespace

double mean(std::span<const double> values) {
  return values.empty() ? not_available
                        : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return not_available;
  return std::sqrt(centred_product(values, values) / static_cast<double>(values.size() - 1));
}

std::vector<double> unit_vector(std::span<const double> values) {
  const double centre = mean(values);
  const double length = is_constant(values) ? not_available : std::sqrt(centred_product(values, values));
  std::vector<double> unit(values.size());
  std::ranges::transform(values, unit.begin(), [&](double value) { return (value - centre) / length; });
  return unit;
}

double pearson(std::span<const double> x, std::span<const double> y) {
  if (is_constant(x) || is_constant(y)) return not_available;
  return centred_product(x, y) / std::sqrt(centred_product(x, x) * centred_product(y, y));
}

Ranking rank_scores(std::span<Scored> items) {
  std::ranges::sort(items, std::greater(), &Scored::score);
  double positives = 0;
  double negatives = 0;
  double precision = 1;
  Ranking sums;
  for_each_tie(items, &Scored::score, [&](std::size_t first, std::size_t last) {
    const auto tied_positives =
        static_cast<double>(std::ranges::count_if(items.subspan(first, last - first), &Scored::positive));
    const double tied_negatives = static_cast<double>(last - first) - tied_positives;
    sums.auroc += tied_negatives * (positives + tied_positives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
    const double before = std::exchange(precision, positives / (positives + negatives));
    sums.aupr += tied_positives * precision;
    sums.trapezoid_aupr += tied_positives * (before + precision) / 2;
  });
  if (positives == 0 || negatives == 0) return {not_available, not_available, not_available};
  return {sums.auroc / (positives * negatives), sums.aupr / positives, sums.trapezoid_aupr / positives};
}

}  // namespace oncoloom::stats
