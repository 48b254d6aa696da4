#include "oncoloom/cae/overlap.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cae/runs.hpp"
#include "cae/scores.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"

namespace oncoloom::cae {
namespace {

/// One selection: `options.runs` units.
struct Task {
  std::string name;
  std::size_t problem = 0;
  Indices* panel = nullptr;
};

/// The rows and options of a problem.
struct Part {
  const Cohort* cohort = nullptr;
  learn::Split split;
  Options options;
};

struct Plan {
  std::vector<Part> parts;
  std::vector<Task> tasks;
  double unit_bytes = 0;

  void add(const Cohort& cohort, const std::string& name, const Holdout& holdout, const Options& options,
           Replicates& panels, Monitor& monitor) {
    const auto add_task = [&](std::string_view what, Indices& panel) {
      tasks.push_back({fmt::format("{} k {} {}", name, options.k, what), parts.size() - 1, &panel});
    };
    parts.push_back({&cohort, cohort.split(holdout), options});
    Room::of(cohort, parts.back().split.kept).require(options, cohort.data.source);
    unit_bytes = std::max(
        unit_bytes, run_bytes(parts.back().split.kept.size(), cohort.features.size(), options) +
                        share_of_problem(parts.back().split, cohort.features.size(), options, options.runs));
    add_task("seed 1", panels.panel);
    add_task("seed 2", panels.other_seed);
    const learn::Split halves = learn::hold_out(cohort.rows, 0.5, Random(holdout.seed).derive("halves"));
    if (!Room::of(cohort, halves.kept).fits(options) || !Room::of(cohort, halves.held).fits(options)) {
      monitor.warn(fmt::format("half of {} is too little for a panel of {}", cohort.data.source, options.k));
      return;
    }
    parts.push_back({&cohort, {halves.kept}, options});
    add_task("half 1", panels.halves[0]);
    parts.push_back({&cohort, {halves.held}, options});
    add_task("half 2", panels.halves[1]);
  }
};

void keep_columns(Table<float>& table, const Indices& columns, const std::string& other, Monitor& monitor) {
  if (columns == all_indices(table.features.size())) return;
  const Names kept = pick(table.features, columns);
  monitor.dropped(fmt::format("features of {} that {} lacks", table.source, other),
                  missing_from(table.features, kept));
  table.values = table.values.select(all_indices(table.samples.size()), columns);
  table.features = kept;
}

}  // namespace

void keep_shared_features(Table<float>& first, Table<float>& second, Monitor& monitor) {
  const Indices matches = match_features(second.features, first.features);
  const Indices shared = indices_where(matches.size(), [&](Index j) { return matches[j] != absent; });
  if (shared.empty()) {
    throw InputError(fmt::format("{} and {} share no feature: one has {}, the other {}", first.source,
                                 second.source, preview(first.features), preview(second.features)));
  }
  keep_columns(first, shared, second.source, monitor);
  keep_columns(second, pick(matches, shared), first.source, monitor);
  second.features = first.features;
}

std::vector<Overlap> overlap(const std::array<const Cohort*, 2>& cohorts,
                             const std::vector<std::size_t>& sizes, const Holdout& holdout,
                             const Options& options, run::Scheduler& scheduler) {
  std::vector<Overlap> results(sizes.size());
  Plan plan;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    Options sized = options;
    results[i].k = sized.k = sizes[i];
    for (const Index c : {0U, 1U}) {
      plan.add(*cohorts[c], fmt::format("cohort {}", c + 1), holdout, sized, results[i].cohorts[c],
               scheduler.monitor());
    }
  }
  Names ids;
  for (const Task& task : plan.tasks) {
    for (std::size_t run = 0; run < options.runs; ++run) ids.push_back(task.name + " " + run_id(run));
  }
  Problems problems(plan.parts.size(), [&](std::size_t number) {
    const Part& part = plan.parts[number];
    return std::make_shared<const Problem>(*part.cohort, part.split, part.options,
                                           scheduler.random("components"));
  });
  const auto work = [&](run::Unit& unit) {
    const std::size_t number = plan.tasks[unit.index / options.runs].problem;
    return do_run(*problems.get(number), plan.parts[number].options, unit);
  };
  const std::vector<Archive> units = scheduler.run("selecting", ids, work, plan.unit_bytes);

  for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
    scheduler.monitor().progress("scoring", static_cast<double>(i) / static_cast<double>(plan.tasks.size()));
    const Task& task = plan.tasks[i];
    const auto runs =
        read_runs(std::span(units).subspan(i * options.runs, options.runs), cohorts[0]->features.size());
    *task.panel = options.refine > 0
                      ? refined_panel(runs, cohorts[0]->features.size())
                      : voted_panel(*problems.get(task.problem), runs, plan.parts[task.problem].options.k);
  }
  for (const Index c : {0U, 1U}) {
    const Profiles profiles(*cohorts[c], cohorts[c]->split(holdout));
    profiles.report(*cohorts[c], scheduler.monitor());
    for (Overlap& result : results) {
      for (const Index from : {0U, 1U}) {
        result.cohorts[c].scores[from] =
            score_on_held_out("", *cohorts[c], profiles, Codes::of(profiles, result.cohorts[from].panel));
      }
    }
  }
  return results;
}

}  // namespace oncoloom::cae
