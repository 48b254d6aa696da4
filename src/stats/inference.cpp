#include "oncoloom/stats/inference.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::stats {

namespace {

/// Boost would otherwise work in long double, at several times the cost.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

}  // namespace

double normal_two_sided(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double t_two_sided(double t, double degrees_of_freedom) {
  if (std::isnan(t)) return not_available;
  return 2 * boost::math::cdf(StudentsT(degrees_of_freedom), -std::abs(t));
}

double t_critical(double alpha, double degrees_of_freedom) {
  return -boost::math::quantile(StudentsT(degrees_of_freedom), alpha / 2);
}

std::vector<double> benjamini_hochberg(std::span<const double> p) {
  Indices order = indices_where(p.size(), [&](Index i) { return !std::isnan(p[i]); });
  std::ranges::sort(order, {}, [&](Index i) { return p[i]; });
  std::vector<double> q(p.size(), not_available);
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    const Index i = order[rank - 1];
    q[i] = least = std::min(least, p[i] * static_cast<double>(order.size()) / static_cast<double>(rank));
  }
  return q;
}

}  // namespace oncoloom::stats
