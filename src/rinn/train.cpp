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
  result.model = std::move(scheduler.run("training", {"fit"}, work).front());
  store_carriers(cohort, seen, result.model);
  result.history = nn::History::load(result.model);
  const auto network = load_network(result.model);
  monitor.note(fmt::format("trained for {} epochs with --l1 {:.3g}", result.history.loss.size(),
                           result.model.number("l1")));

  const auto score = [&](const Matrix<float>& logits) { return score_genes(cohort, roles.test, logits); };
  result.gene_scores = score(network->logits(cohort.data, test));
  result.scores.push_back(average(result.model.text("arch"), result.gene_scores));
  result.scores.front().sum_abs_w = network->sum_abs_w();
  if (inputs.covariates) {
    result.scores.push_back(average("covariates", score(linear_logits(cohort, test, baseline))));
  }
  result.scores.push_back(
      average("prevalence", score(linear_logits(cohort, test, fit_prevalence(cohort, seen)))));
  return result;
}

}  // namespace oncoloom::rinn
