#include "oncoloom/stats/contingency.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "oncoloom/stats/inference.hpp"

namespace oncoloom::stats {
namespace {

constexpr double smallest = std::numeric_limits<double>::min();

/// The probabilities of first, first + 1, ...
struct Distribution {
  std::size_t first = 0;
  std::vector<double> mass;

  /// Drops the ends that are less likely than `negligible`.
  void trim(double negligible) {
    const auto matters = [&](double value) { return value >= negligible; };
    mass.erase(std::find_if(mass.rbegin(), mass.rend(), matters).base(), mass.end());
    const auto start = std::ranges::find_if(mass, matters);
    first += start - mass.begin();
    mass.erase(mass.begin(), start);
  }
};

/// The hypergeometric distribution of a, by ratios outwards from its mode until they are `negligible`.
Distribution exposed_cases(const TwoByTwo& table, double negligible) {
  const double cases = table.a + table.b;
  const double controls = table.c + table.d;
  const double exposed = table.a + table.c;
  // P(x + 1) / P(x) is rise(x) / fall(x).
  const auto rise = [&](double x) { return (cases - x) * (exposed - x); };
  const auto fall = [&](double x) { return (x + 1) * (controls - exposed + x + 1); };
  const double lowest = std::max(0.0, exposed - controls);
  const double highest = std::min(cases, exposed);
  const double mode = std::floor((exposed + 1) * (cases + 1) / (cases + controls + 2));

  std::vector<double> mass;
  mass.reserve(static_cast<std::size_t>(std::min(highest - lowest + 1, 16 + 18 * std::sqrt(mode + 1))));
  mass.push_back(1);
  double x = mode;
  for (double last = 1; x > lowest && last > negligible; --x)
    mass.push_back(last *= fall(x - 1) / rise(x - 1));
  const auto first = static_cast<std::size_t>(x);
  std::ranges::reverse(mass);
  x = mode;
  for (double last = 1; x < highest && last > negligible; ++x) mass.push_back(last *= rise(x) / fall(x));
  const double scale = 1 / std::reduce(mass.begin(), mass.end());
  for (double& value : mass) value *= scale;
  return {first, std::move(mass)};
}

Distribution convolve(Distribution x, Distribution y) {
  constexpr std::size_t block = 4;  // terms of y that share a pass over the sums
  const std::size_t length = x.mass.size() + block - 1;
  x.mass.insert(x.mass.begin(), block - 1, 0);
  x.mass.resize(length + block - 1);
  y.mass.resize((y.mass.size() + block - 1) / block * block);
  Distribution sum{x.first + y.first, std::vector<double>(length + y.mass.size())};
  for (std::size_t j = 0; j < y.mass.size(); j += block) {
    const std::array<double, block> by{y.mass[j], y.mass[j + 1], y.mass[j + 2], y.mass[j + 3]};
    const double* in = x.mass.data();
    double* out = &sum.mass[j];
    for (std::size_t i = 0; i < length; ++i) {
      out[i] += (by[0] * in[i + 3] + by[1] * in[i + 2]) + (by[2] * in[i + 1] + by[3] * in[i]);
    }
  }
  return sum;
}

/// The distribution of the exposed cases in all. Halving keeps the convolutions' sides short.
Distribution total_exposed_cases(std::span<const TwoByTwo> strata, double negligible) {
  if (strata.empty()) return {0, {1}};
  if (strata.size() == 1) return exposed_cases(strata[0], negligible);
  Distribution sum = convolve(total_exposed_cases(strata.first(strata.size() / 2), negligible),
                              total_exposed_cases(strata.subspan(strata.size() / 2), negligible));
  sum.trim(negligible);
  return sum;
}

/// P(total >= observed), short of the truth by a few times `negligible` for each stratum.
double upper_tail(std::span<const TwoByTwo> strata, std::size_t observed, double negligible) {
  const Distribution x = total_exposed_cases(strata.first(strata.size() / 2), negligible);
  Distribution y = total_exposed_cases(strata.subspan(strata.size() / 2), negligible);
  std::partial_sum(y.mass.rbegin(), y.mass.rend(), y.mass.rbegin());
  double tail = 0;
  for (std::size_t i = 0; i < x.mass.size(); ++i) {
    const std::size_t needed = observed - std::min(observed, x.first + i + y.first);
    if (needed < y.mass.size()) tail += x.mass[i] * y.mass[needed];
  }
  return tail;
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
  std::vector<TwoByTwo> informative;  // the others' counts are fixed by their margins
  informative.reserve(strata.size());
  std::ranges::copy_if(strata, std::back_inserter(informative), is_informative);
  std::size_t observed = 0;
  for (const TwoByTwo& table : informative) observed += table.a;
  if (observed == 0) return 1;
  // Most tails are large, and need only the middle of each distribution. A result is a lower bound, so it
  // tells how far out a second attempt must go.
  constexpr double precision = 1e-13;
  constexpr double usual = 1e-3;
  double tail = upper_tail(informative, observed, usual * precision);
  if (tail < usual) tail = upper_tail(informative, observed, std::max(smallest, tail * precision));
  return tail > 1 - precision ? 1 : tail;
}

Excess excess_cases(std::span<const TwoByTwo> strata) {
  Excess excess;
  for (const TwoByTwo& t : strata) {
    if (!is_informative(t)) continue;
    const double cases = t.a + t.b;
    const double exposed = t.a + t.c;
    const double n = cases + t.c + t.d;
    const double expected = cases * exposed / n;
    excess.count += t.a - expected;
    excess.variance += expected * (n - cases) * (n - exposed) / (n * (n - 1));
  }
  return excess;
}

double fisher_two_sided(const TwoByTwo& table) {
  // Each table's probability, as a multiple of this one's, follows from its neighbour's.
  double all = 1;
  double no_likelier = 1;
  const auto shift = [&](double a, double b, double c, double d) {
    for (double mass = 1; b > 0 && c > 0 && mass > 1e-17 && mass < std::numeric_limits<double>::max();) {
      mass *= (b-- * c--) / (++a * ++d);
      all += mass;
      no_likelier += mass <= 1 + 1e-7 ? mass : 0;  // R's allowance for rounding
    }
  };
  shift(table.a, table.b, table.c, table.d);
  shift(table.b, table.a, table.d, table.c);
  return no_likelier / all;
}

OddsRatio odds_ratio(std::span<const TwoByTwo> strata) {
  const auto informative = std::ranges::count_if(strata, is_informative);
  if (informative == 0) return {};
  const OddsRatio plain = mantel_haenszel(strata, 0);
  if (plain.estimate > 0 && std::isfinite(plain.estimate)) return plain;
  return mantel_haenszel(strata, 0.5 / static_cast<double>(informative));
}

}  // namespace oncoloom::stats
