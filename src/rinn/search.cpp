#include "oncoloom/rinn/search.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/rinn/ranking.hpp"
#include "rinn/baselines.hpp"
#include "rinn/carriers.hpp"
#include "rinn/fit.hpp"
#include "rinn/scores.hpp"
#include "rinn/space.hpp"
#include "rinn/trials.hpp"

namespace oncoloom::rinn {
namespace {

/// By stage; then the complete by distance, and the others by cel.
void rank(std::vector<Trial>& trials) {
  const Indices complete =
      indices_where(trials.size(), [&](Index i) { return trials[i].reached == Reached::complete; });
  std::vector<Score> scores;
  for (const Index i : complete) scores.push_back(trials[i].score);
  const std::vector<double> distances = scaled_distances(scores);
  const Indices fronts = pareto_ranks(scores);
  for (std::size_t i = 0; i < complete.size(); ++i) {
    trials[complete[i]].distance = distances[i];
    trials[complete[i]].on_front = fronts[i] == 0;
  }
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) {
    return std::tuple(trial.reached, trial.reached == Reached::complete ? trial.distance : 0,
                      trial.reached == Reached::diverged ? 0 : trial.score.cel);
  });
}

/// Where too few trials are complete, those that beat the baseline on their one fold make up the number.
std::vector<Archive> refit(const Cohort& cohort, const std::vector<Trial>& trials, double first_baseline,
                           const SearchOptions& options, run::Scheduler& scheduler) {
  Names ids;
  double bytes = 0;
  for (const Trial& trial : trials) {
    const bool is_fit = trial.reached == Reached::complete ||
                        (trial.reached == Reached::one_fold && trial.score.cel < first_baseline);
    if (!is_fit || ids.size() == options.refit) break;
    ids.push_back(fmt::format("trial {} on all rows", trial.number));
    bytes = std::max(bytes, cohort.training_bytes(trial.setting));
  }
  if (ids.empty()) return {};
  const Roles everyone{.training = all_indices(cohort.size())};
  const Matrix<double> baseline = fit_baseline(cohort, everyone.training);
  return scheduler.run(
      "refitting", ids,
      [&](run::Unit& unit) {
        Archive model =
            fit(cohort, everyone, baseline, trials[unit.index].setting, unit.random, unit.monitor);
        store_carriers(cohort, everyone.training, model);
        model.set_number("search.fold_key", fold_key(scheduler));
        model.set_number("search.folds", static_cast<double>(options.folds));
        return model;
      },
      bytes);
}

}  // namespace

SearchResult search(const Inputs& inputs, const SearchOptions& options, run::Scheduler& scheduler) {
  const Cohort cohort(inputs, scheduler.monitor());
  const std::vector<Setting> settings =
      draw_settings(options, default_l1(cohort.size(), cohort.genes()), scheduler.random("settings"));
  auto [trials, baseline] = run_trials(cohort, settings, options, scheduler);
  SearchResult result{.trials = std::move(trials),
                      .baseline = average(baseline.front().name, baseline),
                      .samples = cohort.samples};
  rank(result.trials);
  if (result.trials.front().reached != Reached::complete) {
    throw Error("every setting diverged", "try a smaller --lr");
  }
  result.models = refit(cohort, result.trials, baseline.front().cel, options, scheduler);
  return result;
}

}  // namespace oncoloom::rinn
