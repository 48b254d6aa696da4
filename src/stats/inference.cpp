#include "oncoloom/stats/inference.hpp"

#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/stats/sorting.hpp"

namespace oncoloom::stats {
namespace {

/// Boost would otherwise work in long double, at several times the cost.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// The coefficients of s^0, s^2, ... in (sinh(s / 2) / (s / 2))^(-1/2), by Miller's recurrence.
constexpr auto tail_coefficients = [] {
  std::array<double, 8> base{1};
  std::array<double, 8> power{1};
  for (int n = 1; n < 8; ++n) {
    base[n] = base[n - 1] / (8 * n * (2 * n + 1));
    for (int k = 1; k <= n; ++k) power[n] += (0.5 * k - n) * base[k] * power[n - k] / n;
  }
  return power;
}();

/// With s = log(1 + t^2 / freedom), t's density is proportional to exp(-rate s) / sqrt(s) times the series
/// above, so its tail is a sum of incomplete gamma functions, each of which gives the next.
double t_tail_by_series(double s, double freedom) {
  const double rate = freedom / 2 - 0.25;
  const double scale = 1 / rate;
  const double root = std::sqrt(rate * s);
  double edge = root * std::exp(-rate * s) * std::numbers::inv_sqrtpi * scale;
  double incomplete = std::erfc(root);
  double complete = 1;
  double tail = incomplete;
  double whole = 1;
  for (std::size_t k = 1; k < tail_coefficients.size(); ++k) {
    const double first = (2 * static_cast<double>(k) - 1.5) * scale;
    const double second = first + scale;
    incomplete = incomplete * (first * second) + edge * (second + s);
    complete *= first * second;
    edge *= s * s;
    tail += tail_coefficients[k] * incomplete;
    whole += tail_coefficients[k] * complete;
  }
  return tail / whole;
}

}  // namespace

double normal_two_sided(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double t_two_sided(double t, double degrees_of_freedom) {
  if (std::isnan(t)) return not_available;
  // Here, where nearly all of a screen's correlations lie, the series has eleven digits.
  if (degrees_of_freedom >= 24 && t * t <= 1.7 * degrees_of_freedom) {
    return t_tail_by_series(std::log1p(t * t / degrees_of_freedom), degrees_of_freedom);
  }
  return 2 * boost::math::cdf(StudentsT(degrees_of_freedom), -std::abs(t));
}

double t_critical(double alpha, double degrees_of_freedom) {
  return -boost::math::quantile(StudentsT(degrees_of_freedom), alpha / 2);
}

std::vector<double> benjamini_hochberg(std::span<const double> p) {
  struct Test {
    std::size_t position;
    double p;
    double q;
  };
  std::vector<Test> tests;
  tests.reserve(p.size());
  for (std::size_t i = 0; i < p.size(); ++i) {
    if (!std::isnan(p[i])) tests.push_back({i, p[i], 1});
  }
  sort_by(std::span(tests), [](const Test& test) { return test.p; });
  set_q_values(std::span(tests), tests.size());
  std::vector<double> q(p.size(), not_available);
  for (const Test& test : tests) q[test.position] = test.q;
  return q;
}

}  // namespace oncoloom::stats
