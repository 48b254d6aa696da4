#include <algorithm>
#include <cmath>
#include <limits>

#include "oncoloom/stats/risk_sums.hpp"
#include "oncoloom/stats/survival.hpp"

namespace oncoloom::stats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Cox's model of a 0/1 predictor needs only group 1's share of those at risk, at each event where both
/// groups have some, and how many of those events are its own.
struct Contest {
  std::vector<double> shares;
  double won = 0;

  /// The log likelihood's slope, and its curvature without the sign.
  [[nodiscard]] std::pair<double, double> derivatives(double coefficient) const {
    const double ratio = std::exp(coefficient);
    const double* const share = shares.data();
    double expected = 0;
    double information = 0;
#pragma omp simd reduction(+ : expected, information)
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const double chance = share[k] * ratio / (share[k] * ratio + (1 - share[k]));
      expected += chance;
      information += chance * (1 - chance);
    }
    return {won - expected, information};
  }

  /// Where one group has all the events, the likelihood rises to one.
  [[nodiscard]] CoxFit separated() const {
    double gain = 0;
    for (const double share : shares) gain -= std::log(won > 0 ? share : 1 - share);
    const double sign = won > 0 ? 1 : -1;
    return {sign * infinity, not_available, sign * std::sqrt(2 * gain)};
  }

  /// Newton's method, with the step cut to log(1 + step), which cannot overshoot: the curvature changes by
  /// no more than a factor of e in a unit.
  [[nodiscard]] CoxFit fit() const {
    if (shares.empty()) return {};
    if (won == 0 || won == static_cast<double>(shares.size())) return separated();
    double coefficient = 0;
    double se = not_available;
    for (int iteration = 0; iteration < 200; ++iteration) {
      const auto [slope, information] = derivatives(coefficient);
      const double step = slope / information;
      coefficient += std::abs(step) < 0.5 ? step : std::copysign(std::log1p(std::abs(step)), step);
      se = 1 / std::sqrt(information);
      if (std::abs(step) < 1e-10) break;
    }
    return {coefficient, se, coefficient / se};
  }
};

}  // namespace

TwoGroups compare_survival(const RiskSets& risk_sets, std::span<const double> group) {
  Contest contest{std::vector<double>(risk_sets.events.size())};
  std::size_t contested = 0;
  double won = 0;
  double observed = 0;
  double expected = 0;
  double variance = 0;
  for_each_risk_sum(
      risk_sets, [&](std::size_t i) { return group[i]; },
      [&](std::size_t k, double in_group, double remaining) {
        const RiskSets::Event& event = risk_sets.events[k];
        const double all = event.at_risk;
        const double tied = event.last_tied - event.first_tied;
        observed += group[event.subject];
        const double share = in_group / all;
        expected += share;
        if (in_group == 0 || in_group == all) return;
        variance += share * (1 - share) * (all - tied) / (all - 1);
        won += group[event.subject];
        contest.shares[contested++] = remaining / (all - event.gone * tied);
      });
  contest.shares.resize(contested);
  contest.won = won;
  return {observed, expected, variance > 0 ? (observed - expected) / std::sqrt(variance) : not_available,
          contest.fit()};
}

}  // namespace oncoloom::stats
