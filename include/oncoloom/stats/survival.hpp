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

/// The events of the subjects with `group` 1, beside what equal hazards would give them.
struct GroupEvents {
  double observed = 0;
  double expected = 0;
  double variance = 0;
};
[[nodiscard]] GroupEvents group_events(std::span<const Subject> subjects, std::span<const double> group);

/// The p-value of the log-rank test between the subjects with `group` 0 and 1. NaN if it has no variance.
[[nodiscard]] double log_rank(std::span<const Subject> subjects, std::span<const double> group);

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

/// The first covariate's part in a Cox model.
struct CoxFit {
  /// Infinite if the likelihood has no maximum, and NaN if the covariate carries no information.
  double coefficient = not_available;
  double se = not_available;
  double log_likelihood = not_available;
};

/// Fits covariates (subjects x covariates) with Efron's treatment of ties. A covariate that the others
/// determine is left out.
[[nodiscard]] CoxFit cox(std::span<const Subject> subjects, const Matrix<double>& covariates);

}  // namespace oncoloom::stats
