#include "oncoloom/rinn/train.hpp"

#include <fmt/format.h>

#include "oncoloom/learn/split.hpp"
#include "rinn/baselines.hpp"
#include "rinn/carriers.hpp"
#include "rinn/fit.hpp"
#include "rinn/scores.hpp"

namespace oncoloom::rinn {

Result train(const Inputs& inputs, const Options& options, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  Cohort cohort(inputs, monitor);
  const auto [seen, test] =
      learn::hold_out(all_indices(cohort.size()), options.holdout, scheduler.random("test"));
  Roles roles{.training = seen, .test = test};
  if (options.setting.patience > 0) roles.set_validation_aside(scheduler.random("validation"));
  cohort.scale_covariates(seen);
  monitor.note(fmt::format("{} samples train, {} say when to stop and {} are scored", roles.training.size(),
                           roles.validation.size(), test.size()));
  const Matrix<double> baseline = fit_baseline(cohort, seen);

  Result result{.samples = cohort.samples, .roles = Names(cohort.size(), "train")};
  for (const Index i : roles.validation) result.roles[i] = "validation";
  for (const Index i : test) result.roles[i] = "test";
  const auto work = [&](run::Unit& unit) {
    return fit(cohort, roles, baseline, options.setting, unit.random, unit.monitor);
  };
  result.model =
      std::move(scheduler.run("training", {"fit"}, work, cohort.training_bytes(options.setting)).front());
  if (options.with_carriers) store_carriers(cohort, seen, result.model);
  result.history = nn::History::load(result.model);
  monitor.note(fmt::format("trained for {} epochs with --l1 {:.3g}", result.history.loss.size(),
                           result.model.number("l1")));

  const Scorer scorer(cohort, test);
  Scores network = scorer.of_network(result.model);
  result.gene_scores = std::move(network.by_gene);
  result.scores = {network.mean};
  for (const Scores& rival : scorer.of_baselines(seen, baseline)) result.scores.push_back(rival.mean);
  if (test.empty()) {
    monitor.note("there are no scores, as no sample was held out");
  } else {
    report_unranked(result.gene_scores, monitor);
  }
  return result;
}

}  // namespace oncoloom::rinn
