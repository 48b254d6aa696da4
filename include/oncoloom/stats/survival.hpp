#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"

/// Right-censored survival. Every function takes its subjects latest first: see latest_first().
namespace oncoloom::stats {

struct Subject {
  double time = 0;
  bool event = false;
};

/// The order that the functions below need; ties keep theirs.
[[nodiscard]] Indices latest_first(std::span<const Subject> subjects);

struct KaplanMeierStep {
  double time = 0;
  Index at_risk = 0;
  Index events = 0;
  Index censored = 0;
  double survival = 1;
  double low = 1;  ///< Of the 95% interval on the log scale, by Greenwood's formula.
  double high = 1;
};

/// A step for each distinct time, earliest first.
[[nodiscard]] std::vector<KaplanMeierStep> kaplan_meier(std::span<const Subject> subjects);

/// Who is at risk at each event. It is all that the tests need of the times, and serves every feature.
struct RiskSets {
  struct Event {
    Index subject = 0;
    Index at_risk = 0;     ///< The subjects before this position are.
    Index first_tied = 0;  ///< The events of its time run from here to before `last_tied`.
    Index last_tied = 0;
    double gone = 0;  ///< The share of those that Efron's method takes to have left already.
  };

  RiskSets() = default;
  explicit RiskSets(std::span<const Subject> all);

  std::size_t subjects = 0;
  std::vector<Event> events;
};

/// One predictor's part in a Cox model, with Efron's treatment of ties.
struct CoxFit {
  /// Infinite if the likelihood has no maximum. NaN if the predictor carries no information, or if the
  /// maximum is out of reach of doubles, which still leaves a `z`.
  double coefficient = not_available;
  double se = not_available;
  /// Wald's statistic; without a finite coefficient, the root of the likelihood ratio's.
  double z = not_available;
};

struct TwoGroups {
  double observed = 0;  ///< The events of group 1, and what equal hazards would give it.
  double expected = 0;
  double log_rank_z = not_available;
  CoxFit cox;
};

/// The subjects whose `group` is 1 against those whose is 0.
[[nodiscard]] TwoGroups compare_survival(const RiskSets& risk_sets, std::span<const double> group);

}  // namespace oncoloom::stats
