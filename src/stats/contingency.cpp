#include "oncoloom/stats/contingency.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "oncoloom/stats/inference.hpp"

namespace oncoloom::stats {
namespace {

/// The probabilities of first, first + 1, ...
struct Distribution {
  std::size_t first = 0;
  std::vector<double> mass{1};
};

/// The hypergeometric distribution of a, by ratios outwards from its mode until they underflow.
Distribution exposed_cases(const TwoByTwo& table) {
  const double cases = table.a + table.b;
  const double controls = table.c + table.d;
  const double exposed = table.a + table.c;
  const auto ratio_above = [&](double x) {
    return (cases - x) * (exposed - x) / ((x + 1) * (controls - exposed + x + 1));
  };
  const auto lowest = static_cast<std::size_t>(std::max(0.0, exposed - controls));
  const auto highest = static_cast<std::size_t>(std::min(cases, exposed));
  const auto mode = static_cast<std::size_t>((exposed + 1) * (cases + 1) / (cases + controls + 2));
  constexpr double smallest = std::numeric_limits<double>::min();

  Distribution result{mode};
  std::vector<double>& mass = result.mass;
  for (; result.first > lowest && mass.back() > smallest; --result.first) {
    mass.push_back(mass.back() / ratio_above(static_cast<double>(result.first - 1)));
  }
  std::ranges::reverse(mass);
  for (std::size_t x = mode; x < highest && mass.back() > smallest; ++x) {
    mass.push_back(mass.back() * ratio_above(static_cast<double>(x)));
  }
  const double scale = 1 / std::reduce(mass.begin(), mass.end());
  for (double& value : mass) value *= scale;
  return result;
}

/// The distribution of the sum, from `least` upwards.
Distribution convolve(const Distribution& x, const Distribution& y, std::size_t least) {
  const std::size_t first = x.first + y.first;
  const std::size_t size = x.mass.size() + y.mass.size() - 1;
  const std::size_t skipped = std::min(size - 1, least - std::min(least, first));
  Distribution sum{first + skipped, std::vector<double>(size - skipped)};
  for (std::size_t j = 0; j < y.mass.size(); ++j) {
    const double factor = y.mass[j];
    for (std::size_t i = skipped - std::min(skipped, j); i < x.mass.size(); ++i) {
      sum.mass[i + j - skipped] += factor * x.mass[i];
    }
  }
  return sum;
}

bool is_informative(const TwoByTwo& t) {
  return t.a + t.b > 0 && t.c + t.d > 0 && t.a + t.c > 0 && t.b + t.d > 0;
}

OddsRatio mantel_haenszel(std::span<const TwoByTwo> strata, double added) {
  double r = 0;  // the sums of ad / n and bc / n, and the three sums of their variance
  double s = 0;
  double of_rr = 0;
  double of_rs = 0;
  double of_ss = 0;
  for (const TwoByTwo& table : strata) {
    if (!is_informative(table)) continue;
    const double a = table.a + added;
    const double b = table.b + added;
    const double c = table.c + added;
    const double d = table.d + added;
    const double n = a + b + c + d;
    r += a * d / n;
    s += b * c / n;
    of_rr += (a + d) * a * d / (n * n);
    of_rs += ((a + d) * b * c + (b + c) * a * d) / (n * n);
    of_ss += (b + c) * b * c / (n * n);
  }
  const double margin =
      std::exp(z_975 * std::sqrt((of_rr / (r * r) + of_rs / (r * s) + of_ss / (s * s)) / 2));
  return {r / s, r / s / margin, r / s * margin};
}

}  // namespace

double exact_upper_tail(std::span<const TwoByTwo> strata) {
  std::vector<Distribution> parts;
  std::size_t observed = 0;
  std::size_t most_to_come = 0;
  for (const TwoByTwo& table : strata) {
    if (!is_informative(table)) continue;  // its count is fixed by its margins
    observed += table.a;
    parts.push_back(exposed_cases(table));
    most_to_come += parts.back().first + parts.back().mass.size() - 1;
  }
  if (observed == 0) return 1;
  if (observed > most_to_come) return 0;
  Distribution total;
  for (const Distribution& part : parts) {
    // Sums that the remaining strata cannot lift to the observed count are left out.
    most_to_come -= part.first + part.mass.size() - 1;
    total = convolve(total, part, observed - std::min(observed, most_to_come));
  }
  return std::min(1.0, std::reduce(total.mass.begin(), total.mass.end()));
}

double fisher_two_sided(const TwoByTwo& table) {
  const Distribution all = exposed_cases(table);
  if (table.a < all.first || table.a >= all.first + all.mass.size()) return 0;
  const double observed = all.mass[table.a - all.first] * (1 + 1e-7);  // R's allowance for rounding
  double sum = 0;
  for (const double mass : all.mass) sum += mass <= observed ? mass : 0;
  return std::min(1.0, sum);
}

OddsRatio odds_ratio(std::span<const TwoByTwo> strata) {
  const auto informative = std::ranges::count_if(strata, is_informative);
  if (informative == 0) return {};
  const OddsRatio plain = mantel_haenszel(strata, 0);
  if (plain.estimate > 0 && std::isfinite(plain.estimate)) return plain;
  return mantel_haenszel(strata, 0.5 / static_cast<double>(informative));
}

}  // namespace oncoloom::stats
