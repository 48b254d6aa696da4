#include "oncoloom/cae/select.hpp"

#include <algorithm>

#include "cae/model.hpp"
#include "cae/runs.hpp"
#include "cae/scores.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::cae {

Selection::Selection(Cohort& cohort, const Holdout& holdout, const Options& options,
                     run::Scheduler& scheduler)
    : cohort_(cohort),
      options_(options),
      problem_(
          std::make_unique<Problem>(cohort, cohort.split(holdout), options, scheduler.random("components"))) {
  problem_->profiles().room().require(options, cohort.data.source);
  problem_->profiles().report(cohort, scheduler.monitor());
  cohort.data.values = {};
  const compute::View data = problem_->profiles().training;
  const double unit_bytes = run_bytes(data.rows, data.cols, options);
  require_memory(Problem::shared_bytes(data.rows, data.cols, options) + unit_bytes, "selecting",
                 "keep fewer features, or choose a smaller -k");
  // Made now, by all the threads, since every run would wait for them.
  static_cast<void>(problem_->components());
  if (options.refine > 0) static_cast<void>(problem_->search_gram());

  Names ids;
  for (std::size_t run = 0; run < options.runs; ++run) ids.push_back(run_id(run));
  runs_ = read_runs(
      scheduler.run(
          "selecting", ids, [&](run::Unit& unit) { return do_run(*problem_, options, unit); }, unit_bytes),
      cohort.features.size());
  warn_of_unsettled(runs_, options, scheduler.monitor());
  panel_ = final_panel(*problem_, runs_, options);
}

Selection::~Selection() = default;

const learn::Split& Selection::split() const { return problem_->profiles().split; }

std::vector<Selection::Stage> Selection::stages() const {
  const Problem& problem = *problem_;
  std::vector<Stage> stages{
      {panel_, {"panel"}}, {problem.greedy(), {"greedy"}}, {problem.most_variable(), {"variance"}}};
  if (runs_.size() > 1) {
    stages.push_back({voted_panel(problem, std::span(runs_).first(1), options_.k), {"single-run"}});
  }
  if (options_.refine > 0) {
    stages.push_back({voted_panel(problem, runs_, options_.k), {"votes"}});
    stages.push_back({std::ranges::min_element(runs_, {}, &Run::exchanged_error)->exchanged, {"exchanged"}});
  }
  parallel_for(stages.size(), [&](std::size_t i) {
    stages[i].score = score_on_held_out(stages[i].score.selector, cohort_, problem.profiles(),
                                        Codes::of(problem.profiles(), stages[i].panel));
  });
  return stages;
}

Archive Selection::model() const {
  const Profiles& profiles = problem_->profiles();
  const Ridge ridge(profiles.training, Codes::of(profiles, panel_).training);
  return Model{cohort_.features, panel_, profiles.scaling, compute::download(ridge.coefficients())}.stored();
}

}  // namespace oncoloom::cae
