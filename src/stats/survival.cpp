#include "oncoloom/stats/survival.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/sorting.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {

Indices latest_first(std::span<const Subject> subjects) {
  Indices order = all_indices(subjects.size());
  sort_by(std::span(order), [&](Index i) { return -subjects[i].time; });
  return order;
}

RiskSets::RiskSets(std::span<const Subject> all) : subjects(all.size()) {
  events.reserve(static_cast<std::size_t>(std::ranges::count_if(all, &Subject::event)));
  for_each_tie(all, &Subject::time, [&](std::size_t first, std::size_t last) {
    const auto first_tied = static_cast<Index>(events.size());
    for (std::size_t i = first; i < last; ++i) {
      if (all[i].event) events.push_back({static_cast<Index>(i), static_cast<Index>(last), first_tied});
    }
    for (Index k = first_tied; k < events.size(); ++k) {
      events[k].last_tied = static_cast<Index>(events.size());
      events[k].gone = (k - first_tied) / static_cast<double>(events.size() - first_tied);
    }
  });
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
