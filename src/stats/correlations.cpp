#include "oncoloom/stats/correlations.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::stats {
namespace {

/// The correlation of x and y without each of the clusters that have a member.
std::vector<double> leave_each_out(std::span<const double> x, std::span<const double> y,
                                   std::span<const Index> clusters) {
  struct Sums {
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  };
  // As unit vectors, their totals are known: zero for the values, and one for the squares.
  const std::vector<double> u = unit_vector(x);
  const std::vector<double> v = unit_vector(y);
  std::vector<Sums> own(std::ranges::max(clusters) + 1);
  double all_products = 0;
  for (std::size_t i = 0; i < u.size(); ++i) {
    Sums& sums = own[clusters[i]];
    sums = {sums.n + 1,           sums.x + u[i], sums.y + v[i], sums.xx + u[i] * u[i], sums.yy + v[i] * v[i],
            sums.xy + u[i] * v[i]};
    all_products += u[i] * v[i];
  }
  std::vector<double> correlations;
  for (const Sums& out : own) {
    if (out.n == 0) continue;
    const double rest = static_cast<double>(u.size()) - out.n;
    correlations.push_back(
        (all_products - out.xy - out.x * out.y / rest) /
        std::sqrt((1 - out.xx - out.x * out.x / rest) * (1 - out.yy - out.y * out.y / rest)));
  }
  return correlations;
}

/// Predictions this alike differ only by rounding.
bool are_distinct(double between) { return between < 1 - 1e-10; }

}  // namespace

Difference williams(double first, double second, double between, std::size_t count) {
  if (count <= 3 || !are_distinct(between)) return {};
  const auto n = static_cast<double>(count);
  const double determinant =
      1 - first * first - second * second - between * between + 2 * first * second * between;
  const double variance =
      2 * determinant * (n - 1) / (n - 3) + std::pow((first + second) / 2, 2) * std::pow(1 - between, 3);
  const double t = (first - second) * std::sqrt((n - 1) * (1 + between) / variance);
  return std::isfinite(t) ? Difference{t, t_two_sided(t, n - 3)} : Difference{};
}

Difference jackknife_correlations(std::span<const double> first, std::span<const double> second,
                                  std::span<const double> observed, std::span<const Index> clusters) {
  if (clusters.empty() || !are_distinct(pearson(first, second))) return {};
  std::vector<double> differences = leave_each_out(first, observed, clusters);
  std::ranges::transform(differences, leave_each_out(second, observed, clusters), differences.begin(),
                         std::minus());
  const auto count = static_cast<double>(differences.size());
  const double se = standard_deviation(differences) * (count - 1) / std::sqrt(count);
  const double t = (pearson(first, observed) - pearson(second, observed)) / se;
  return std::isfinite(t) ? Difference{t, t_two_sided(t, count - 1)} : Difference{};
}

}  // namespace oncoloom::stats
