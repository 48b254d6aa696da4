#include "oncoloom/stats/survival.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/stats/inference.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {

Indices latest_first(std::span<const Subject> subjects) {
  Indices order = all_indices(subjects.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return subjects[i].time; });
  return order;
}

GroupEvents group_events(std::span<const Subject> subjects, std::span<const double> group) {
  double in_group = 0;
  GroupEvents sums;
  for_each_tie(subjects, &Subject::time, [&](std::size_t first, std::size_t last) {
    double events = 0;
    for (std::size_t i = first; i < last; ++i) {
      in_group += group[i];
      events += subjects[i].event ? 1 : 0;
      sums.observed += subjects[i].event ? group[i] : 0;
    }
    if (events == 0) return;
    const auto at_risk = static_cast<double>(last);
    const double share = in_group / at_risk;
    sums.expected += events * share;
    if (last > 1) sums.variance += events * share * (1 - share) * (at_risk - events) / (at_risk - 1);
  });
  return sums;
}

double log_rank(std::span<const Subject> subjects, std::span<const double> group) {
  const auto [observed, expected, variance] = group_events(subjects, group);
  return variance > 0 ? normal_two_sided((observed - expected) / std::sqrt(variance)) : not_available;
}

std::vector<KaplanMeierStep> kaplan_meier(std::span<const Subject> subjects) {
  std::vector<KaplanMeierStep> steps;
  for_each_tie(subjects, &Subject::time, [&](std::size_t first, std::size_t last) {
    const auto events =
        static_cast<Index>(std::ranges::count_if(subjects.subspan(first, last - first), &Subject::event));
    steps.push_back(
        {subjects[first].time, static_cast<Index>(last), events, static_cast<Index>(last - first - events)});
  });
  std::ranges::reverse(steps);
  double survival = 1;
  double greenwood = 0;
  for (KaplanMeierStep& step : steps) {
    const double at_risk = step.at_risk;
    step.survival = survival *= 1 - step.events / at_risk;
    greenwood += step.events / (at_risk * (at_risk - step.events));
    const double margin = survival > 0 ? std::exp(z_975 * std::sqrt(greenwood)) : not_available;
    step.low = survival / margin;
    step.high = std::min(survival * margin, 1.0);
  }
  return steps;
}

}  // namespace oncoloom::stats
