#include "oncoloom/cae/tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cae/runs.hpp"
#include "cae/scores.hpp"
#include "cae/training.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cae {
namespace {

constexpr double validation_share = 0.2;

std::vector<Trial> settings_of(const Grid& grid, const Options& options, std::size_t rows) {
  std::set<std::size_t> lengths(grid.epochs.begin(), grid.epochs.end());
  if (lengths.empty()) {
    const std::size_t usual = (rows_to_train_on(options, rows) + rows - 1) / rows;
    lengths = {(usual + 1) / 2, usual, 2 * usual};
  }
  std::vector<Trial> trials;
  for (const std::size_t hidden : std::set(grid.hidden.begin(), grid.hidden.end())) {
    for (const std::size_t epochs : lengths) {
      for (const double lr : std::set(grid.lr.begin(), grid.lr.end())) trials.push_back({hidden, epochs, lr});
    }
  }
  return trials;
}

/// Empty if it diverged.
Archive try_run(const Problem& problem, Options options, const Trial& trial, run::Unit& unit) {
  options.hidden = trial.hidden;
  options.epochs = trial.epochs;
  options.lr = trial.lr;
  try {
    return do_run(problem, options, unit);
  } catch (const nn::Diverged&) {
    return {};
  }
}

std::vector<Score> score_runs(const Cohort& cohort, const Problem& problem, const Profiles& profiles,
                              std::span<const Run> runs, std::size_t k) {
  std::vector<Score> scores;
  for (const Run& run : runs) {
    scores.push_back(
        score_on_held_out("", cohort, profiles, Codes::of(profiles, voted_panel(problem, {&run, 1}, k))));
  }
  return scores;
}

void summarise(const std::vector<Run>& runs, const std::vector<Score>& scores, Trial& trial) {
  std::vector<double> errors, losses, certainties, counts;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    errors.push_back(scores[i].held_out_mse);
    losses.push_back(runs[i].history.back().validation);
    certainties.push_back(runs[i].history.back().mean_max);
    counts.push_back(static_cast<double>(runs[i].chosen.size()));
  }
  trial.validation = mean_score(scores);
  trial.validation_sd = stats::standard_deviation(errors);
  trial.decoder_mse = stats::mean(losses);
  trial.mean_max = stats::mean(certainties);
  trial.distinct = stats::mean(counts);
}

}  // namespace

Tuning tune(const Cohort& cohort, const Grid& grid, const Holdout& holdout, Options options,
            run::Scheduler& scheduler) {
  options.refine = 0;
  const learn::Split outer = cohort.split(holdout);
  const learn::Split inner =
      learn::hold_out(outer.kept, validation_share, Random(holdout.seed).derive("validation"),
                      holdout.stratified ? pick(cohort.classes, outer.kept) : Indices());
  if (inner.held.empty()) throw InputError(cohort.data.source + ": there are too few samples to validate on");
  const Problem problem(cohort, inner, options, scheduler.random("components"));
  problem.profiles().room().require(options, cohort.data.source);
  problem.profiles().report(cohort, scheduler.monitor());
  scheduler.monitor().note(fmt::format("those choose the setting, and {} others test it", outer.held.size()));
  static_cast<void>(problem.components());

  std::vector<Trial> trials = settings_of(grid, options, inner.kept.size());
  Names ids;
  for (const Trial& trial : trials) {
    for (std::size_t run = 0; run < options.runs; ++run) {
      ids.push_back(
          fmt::format("hidden {} epochs {} lr {} {}", trial.hidden, trial.epochs, trial.lr, run_id(run)));
    }
  }
  options.hidden = trials.back().hidden;  // the widest
  const std::vector<Archive> units = scheduler.run(
      "tuning", ids,
      [&](run::Unit& unit) { return try_run(problem, options, trials[unit.index / options.runs], unit); },
      run_bytes(inner.kept.size(), cohort.features.size(), options));

  std::vector<std::vector<Run>> runs(trials.size());
  parallel_for(trials.size(), [&](std::size_t i) {
    scheduler.monitor().progress("scoring", static_cast<double>(i) / static_cast<double>(trials.size()));
    const auto own = std::span(units).subspan(i * options.runs, options.runs);
    if (std::ranges::any_of(own, [](const Archive& unit) { return unit.arrays.empty(); })) return;
    runs[i] = read_runs(own, cohort.features.size());
    summarise(runs[i], score_runs(cohort, problem, problem.profiles(), runs[i], options.k), trials[i]);
  });
  Indices order = all_indices(trials.size());
  std::ranges::stable_sort(
      order, {}, [&](Index i) { return runs[i].empty() ? HUGE_VAL : trials[i].validation.held_out_mse; });
  if (runs[order[0]].empty()) throw Error("training diverged with every setting", "try a smaller --lr");
  const Profiles test(cohort, {inner.kept, outer.held});
  return {pick(trials, order), mean_score(score_runs(cohort, problem, test, runs[order[0]], options.k))};
}

}  // namespace oncoloom::cae
