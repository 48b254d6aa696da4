#include "oncoloom/cae/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cae/rivals.hpp"
#include "cae/runs.hpp"
#include "cae/scores.hpp"
#include "cae/training.hpp"
#include "oncoloom/cae/systems.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cae {
namespace {

bool uses_runs(const std::string& selector) {
  return selector == "cae" || selector == "votes" || selector == "single-run";
}

/// The units of each fold: the runs that the concrete autoencoders share, and then the other selectors.
struct Plan {
  std::size_t runs = 0;
  Names others;

  Plan(const Names& selectors, const Options& options) {
    for (const std::string& selector : selectors) {
      if (!uses_runs(selector)) others.push_back(selector);
      if (uses_runs(selector)) runs = std::max(runs, selector == "single-run" ? 1 : options.runs);
    }
  }

  [[nodiscard]] std::size_t size() const { return runs + others.size(); }

  [[nodiscard]] Names ids(std::size_t folds) const {
    Names ids;
    for (std::size_t fold = 1; fold <= folds; ++fold) {
      for (std::size_t run = 0; run < runs; ++run)
        ids.push_back(fmt::format("fold {} {}", fold, run_id(run)));
      for (const std::string& other : others) ids.push_back(fmt::format("fold {} by {}", fold, other));
    }
    return ids;
  }

  [[nodiscard]] double unit_bytes(const learn::Split& split, std::size_t features, Options options) const {
    if (runs == 0) options.refine = 0;
    double most = runs > 0 ? run_bytes(split.kept.size(), features, options) : 0;
    for (const std::string& other : others) {
      most = std::max(most, other == "autoencoder" ? run_bytes(split.kept.size(), features, options)
                                                   : rival_bytes(other, split.kept.size(), features));
    }
    return most + share_of_problem(split, features, options, size());
  }
};

Archive do_other(const std::string& selector, const Cohort& cohort, const Problem& problem,
                 const Options& options, run::Unit& unit) {
  Archive result;
  if (selector == "autoencoder") {
    Codes codes = train_encoder(problem, options, unit.random, unit.monitor);
    result.arrays["training"] = std::move(codes.training);
    result.arrays["held_out"] = std::move(codes.held_out);
  } else {
    const Indices classes = pick(cohort.classes, problem.profiles().split.kept);
    result.arrays["panel"] =
        as_row(select_by(selector, problem, classes, options.k, unit.random, unit.monitor));
  }
  return result;
}

/// Sets the fold's panel and score, from that fold's units.
void score_fold(const Cohort& cohort, const Problem& problem, const Options& options, const Plan& plan,
                std::span<const Archive> units, std::size_t fold, Compared& result) {
  const std::string& selector = result.mean.selector;
  const Profiles& profiles = problem.profiles();
  Indices& panel = result.panels[fold];
  Codes codes;
  if (uses_runs(selector)) {
    const std::vector<Run> runs =
        read_runs(units.first(selector == "single-run" ? 1 : plan.runs), profiles.features());
    panel = selector == "cae" ? final_panel(problem, runs, options) : voted_panel(problem, runs, options.k);
  } else if (const Archive& unit = units[plan.runs + NameIndex(plan.others).find(selector)];
             selector == "autoencoder") {
    codes = {unit.array<float>("training", profiles.training.rows, options.k),
             unit.array<float>("held_out", profiles.held_out.rows(), options.k)};
  } else {
    panel = unit.indices("panel", profiles.features());
  }
  if (!panel.empty()) codes = Codes::of(profiles, panel);
  result.folds[fold] = score_on_held_out(selector, cohort, profiles, codes);
}

void summarise(Compared& result) {
  result.mean = mean_score(result.folds);
  std::vector<double> accuracies;
  std::vector<double> shares;
  for (std::size_t fold = 0; fold < result.folds.size(); ++fold) {
    accuracies.push_back(result.folds[fold].accuracy);
    const Indices& panel = result.panels[fold];
    for (std::size_t other = 0; other < fold && !panel.empty(); ++other) {
      shares.push_back(static_cast<double>(count_shared(panel, result.panels[other])) /
                       static_cast<double>(panel.size()));
    }
  }
  result.accuracy_sd = stats::standard_deviation(accuracies);
  result.stability = stats::mean(shares);
}

}  // namespace

Names selector_names() {
  return {"cae",     "votes", "single-run", "autoencoder", "lasso",    "forest",
          "svm-rfe", "mcfs",  "udfs",       "greedy",      "variance", "random"};
}

std::vector<Compared> compare(const Cohort& cohort, const Names& selectors, std::size_t folds,
                              const Options& options, run::Scheduler& scheduler) {
  const auto splits =
      folds_of(cohort.labelled(cohort.rows), cohort.classes, folds, scheduler.random("folds"));
  Problems problems(folds, [&](std::size_t fold) {
    auto problem =
        std::make_shared<const Problem>(cohort, splits[fold], options, scheduler.random("components"));
    problem->profiles().room().require(options, cohort.data.source);
    return problem;
  });
  problems.get(0)->profiles().report(cohort, scheduler.monitor());
  const Plan plan(selectors, options);
  const auto work = [&](run::Unit& unit) {
    const auto problem = problems.get(unit.index / plan.size());
    const std::size_t step = unit.index % plan.size();
    return step < plan.runs ? do_run(*problem, options, unit)
                            : do_other(plan.others[step - plan.runs], cohort, *problem, options, unit);
  };
  const std::vector<Archive> units = scheduler.run(
      "selecting", plan.ids(folds), work, plan.unit_bytes(splits[0], cohort.features.size(), options));

  std::vector<Compared> results(selectors.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i].mean.selector = selectors[i];
    results[i].folds.resize(folds);
    results[i].panels.resize(folds);
  }
  for (std::size_t fold = folds; fold-- > 0;) {  // the last one is still in memory
    scheduler.monitor().progress("scoring", 1 - static_cast<double>(fold + 1) / static_cast<double>(folds));
    const auto problem = problems.get(fold);
    parallel_for(results.size(), [&](std::size_t i) {
      score_fold(cohort, *problem, options, plan, std::span(units).subspan(fold * plan.size(), plan.size()),
                 fold, results[i]);
    });
  }
  for (Compared& result : results) summarise(result);
  return results;
}

}  // namespace oncoloom::cae
