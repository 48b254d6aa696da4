#pragma once

#include <memory>

#include "oncoloom/stats/survival.hpp"

namespace oncoloom::stats {

/// Calls use(k, all, remaining) for each event k, with the sum of value(subject) over those at risk, and
/// that sum less the share of the tied events that has gone. Running sums spare a branch at each subject.
template <class Value, class Use>
void for_each_risk_sum(const RiskSets& sets, const Value& value, const Use& use) {
  const std::vector<RiskSets::Event>& events = sets.events;
  const auto sums = std::make_unique_for_overwrite<double[]>(sets.subjects + events.size() + 1);
  double* const of_subjects = sums.get();                // up to and including each
  double* const of_events = sums.get() + sets.subjects;  // before each
  double sum = 0;
  for (std::size_t i = 0; i < sets.subjects; ++i) of_subjects[i] = sum += value(i);
  of_events[0] = sum = 0;
  for (std::size_t k = 0; k < events.size(); ++k) of_events[k + 1] = sum += value(events[k].subject);
  for (std::size_t k = 0; k < events.size(); ++k) {
    const RiskSets::Event& event = events[k];
    const double all = of_subjects[event.at_risk - 1];
    use(k, all, all - event.gone * (of_events[event.last_tied] - of_events[event.first_tied]));
  }
}

}  // namespace oncoloom::stats
