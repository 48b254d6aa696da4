#include "rinn/trials.hpp"

#include <fmt/format.h>

#include <cmath>
#include <mutex>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/rinn/ranking.hpp"
#include "rinn/baselines.hpp"
#include "rinn/fit.hpp"
#include "rinn/scores.hpp"

namespace oncoloom::rinn {
namespace {

/// Adam gets about as far in fewer, longer steps, so this foretells the end better than a run cut short.
Setting briefly(Setting setting) {
  constexpr double highest_rate = 0.01;
  // A sixth of a short training, down to a sixteenth of a long one.
  const std::size_t epochs = std::min((setting.epochs + 5) / 6, 6 + setting.epochs / 16);
  const double haste = static_cast<double>(setting.epochs) / static_cast<double>(epochs);
  setting.lr = std::max(setting.lr, std::min(highest_rate, setting.lr * haste));
  setting.epochs = epochs;
  return setting;
}

/// One training.
struct Job {
  Index trial = 0;
  std::size_t fold = 0;
  bool brief = false;
};

/// Adds the progress of one of several jobs that run at once to that of their stage.
class JobMonitor : public Stage {
 public:
  struct Tally {
    std::mutex mutex;
    double done = 0;
  };
  JobMonitor(Monitor& stage, Tally& tally, double share) : Stage(stage, 0, 1), tally_(tally), share_(share) {}

  void progress(std::string_view task, double fraction) override {
    const std::scoped_lock lock(tally_.mutex);
    tally_.done += share_ * (fraction - std::exchange(reported_, fraction));
    Stage::progress(task, tally_.done);
  }
  Archive* saved_state() override { return nullptr; }  // a bracket keeps only its finished jobs

 private:
  Tally& tally_;
  double share_;
  double reported_ = 0;
};

/// A unit's result has a row for each job.
enum Column : unsigned char { trial, brief, cel, auroc, aupr, sum_abs_w, columns };

std::vector<double> row_of(const Job& job, const Score& score) {
  return {static_cast<double>(job.trial),
          job.brief ? 1.0 : 0.0,
          score.cel,
          score.auroc,
          score.aupr,
          score.sum_abs_w};
}

Score score_in(std::span<const double> row) { return {{}, row[cel], row[auroc], row[aupr], row[sum_abs_w]}; }

class Contest {
 public:
  Contest(const Cohort& cohort, const std::vector<Setting>& settings, std::size_t folds,
          const run::Scheduler& scheduler)
      : cohort_(cohort), settings_(settings), random_(scheduler.random("trial")) {
    for (std::size_t fold = 0; fold < folds; ++fold) {
      const Roles& roles = roles_.emplace_back(fold_roles(cohort.size(), fold, fold_key(scheduler)));
      const auto& fitted = baselines_.emplace_back(fit_baseline(cohort, roles.training));
      const Scores scores = Scorer(cohort, roles.test).of_coefficients(fitted);
      baseline_scores.push_back(scores.mean);
      if (std::isnan(scores.mean.auroc)) report_unranked(scores.by_gene, scheduler.monitor());
    }
  }

  [[nodiscard]] Archive one_job(const Job& job, Monitor& monitor) const {
    return as_result(row_of(job, validate(job, monitor)));
  }

  /// No more than `at_once` of its jobs run together.
  [[nodiscard]] Archive bracket(Indices trials, std::size_t at_once, Monitor& monitor) const {
    const std::size_t finalists = std::max<std::size_t>(2, (trials.size() + 7) / 8);
    const std::size_t in_full = std::max(finalists, (5 * trials.size() + 15) / 16);
    std::vector<double> log;
    const auto promote = [&](bool is_brief, std::size_t count, Stage stage) {
      std::vector<Job> jobs;
      for (const Index i : trials) jobs.push_back({i, 0, is_brief});
      // Some activations learn sooner and end worse, so brief runs compete only with their own kind.
      Indices kinds;
      for (const Index i : trials)
        kinds.push_back(is_brief ? static_cast<Index>(settings_[i].activation) : 0);
      trials = pick(trials, promotion_order(run(jobs, at_once, stage, log), kinds, baseline_scores[0].cel));
      trials.resize(std::min(count, trials.size()));
    };
    if (trials.size() > in_full) promote(true, in_full, {monitor, 0, 0.2});
    promote(false, finalists, {monitor, 0.2, 0.65});
    std::vector<Job> jobs;
    for (const Index i : trials) {
      for (std::size_t fold = 1; fold < roles_.size(); ++fold) jobs.push_back({i, fold});
    }
    Stage last(monitor, 0.65, 1);
    run(jobs, at_once, last, log);
    return as_result(log);
  }

  std::vector<Score> baseline_scores;  ///< By fold.

 private:
  static Archive as_result(const std::vector<double>& log) {
    Archive result;
    result.arrays["jobs"] = Matrix<double>(log.size() / columns, columns, log);
    return result;
  }

  /// In proportion to the time: products for each sample, and Adam for each step.
  [[nodiscard]] double cost(const Job& job) const {
    const Setting& setting = settings_[job.trial];
    const auto dense = static_cast<double>(cohort_.genes() + setting.depth() * setting.hidden);
    const auto sparse = static_cast<double>(cohort_.sga.cols() * setting.depth());
    return static_cast<double>(setting.epochs * setting.hidden) *
           (dense + 16 * (dense + sparse) / static_cast<double>(setting.batch));
  }

  /// All NaN if training diverges, or ends with twice the error of random scores, which is 1.
  [[nodiscard]] Score validate(const Job& job, Monitor& monitor) const {
    const Roles& roles = roles_[job.fold];
    const Setting& setting = settings_[job.trial];
    try {
      const Archive model = fit(cohort_, roles, baselines_[job.fold], job.brief ? briefly(setting) : setting,
                                random_.derive(fmt::format("{} {}", job.trial, job.fold)), monitor);
      const Scores scores = Scorer(cohort_, roles.test).of_network(model);
      const auto is_lost = [](const Score& gene) { return std::isnan(gene.cel); };
      return scores.mean.cel < 2 && std::ranges::none_of(scores.by_gene, is_lost) ? scores.mean : Score();
    } catch (const nn::Diverged&) {
      return {};
    }
  }

  /// The longest job starts first, and threads that have no bracket of their own join in.
  std::vector<Score> run(const std::vector<Job>& jobs, std::size_t at_once, Monitor& monitor,
                         std::vector<double>& log) const {
    std::vector<double> costs;
    double total = 0;
    for (const Job& job : jobs) total += costs.emplace_back(cost(job));
    Archive unsaved;
    Archive& done = monitor.saved_state() != nullptr ? *monitor.saved_state() : unsaved;
    const auto name_of = [](const Job& job) {
      return fmt::format("{} {} {}", job.trial, job.fold, job.brief);
    };
    const Indices missing =
        indices_where(jobs.size(), [&](Index i) { return !done.arrays.contains(name_of(jobs[i])); });
    const Indices order = largest(costs, jobs.size(), missing);
    JobMonitor::Tally tally;
    parallel_for(
        order.size(),
        [&](std::size_t position) {
          const Job& job = jobs[order[position]];
          JobMonitor own(monitor, tally, costs[order[position]] / total);
          Matrix<double> row = as_row(row_of(job, validate(job, own)));
          const std::scoped_lock lock(tally.mutex);
          done.arrays[name_of(job)] = std::move(row);
        },
        at_once);
    std::vector<Score> scores;
    for (const Job& job : jobs) {
      const auto row = done.array<double>(name_of(job), 1, columns).flat();
      log.append_range(row);
      scores.push_back(score_in(row));
    }
    return scores;
  }

  const Cohort& cohort_;
  const std::vector<Setting>& settings_;
  Random random_;
  std::vector<Roles> roles_;
  std::vector<Matrix<double>> baselines_;
};

std::vector<Archive> run_units(const Contest& contest, std::size_t count, double job_bytes,
                               const SearchOptions& options, run::Scheduler& scheduler) {
  Names ids;
  if (options.bracket == 1) {
    const auto job = [&](std::size_t i) {
      return Job{static_cast<Index>(i / options.folds), i % options.folds};
    };
    for (std::size_t i = 0; i < count * options.folds; ++i) {
      ids.push_back(fmt::format("trial {} fold {}", job(i).trial + 1, job(i).fold + 1));
    }
    return scheduler.run(
        "searching", ids, [&](run::Unit& unit) { return contest.one_job(job(unit.index), unit.monitor); },
        job_bytes);
  }
  std::vector<Indices> brackets((count + options.bracket - 1) / options.bracket);
  for (Index i = 0; i < count; ++i) brackets[i / options.bracket].push_back(i);
  for (const Indices& trials : brackets) {
    ids.push_back(fmt::format("trials {} to {}", trials.front() + 1, trials.back() + 1));
  }
  // Where memory allows a job for each thread, a bracket may borrow them all.
  const std::size_t room = fit_in_memory(job_bytes, "searching");
  const std::size_t at_once =
      room >= static_cast<std::size_t>(thread_count()) ? room : std::max<std::size_t>(1, room / ids.size());
  return scheduler.run(
      "searching", ids,
      [&](run::Unit& unit) { return contest.bracket(brackets[unit.index], at_once, unit.monitor); },
      job_bytes);
}

}  // namespace

Trials run_trials(const Cohort& cohort, const std::vector<Setting>& settings, const SearchOptions& options,
                  run::Scheduler& scheduler) {
  const Contest contest(cohort, settings, options.folds, scheduler);
  std::vector<Trial> trials;
  double job_bytes = 0;
  for (const Setting& setting : settings) {
    trials.push_back({trials.size() + 1, setting, Reached::brief});
    job_bytes = std::max(job_bytes, cohort.training_bytes(setting));
  }
  std::vector<std::vector<Score>> in_full(trials.size());
  for (const Archive& unit : run_units(contest, settings.size(), job_bytes, options, scheduler)) {
    const Matrix<double>& jobs = unit.array<double>("jobs", {}, columns);
    for (std::size_t j = 0; j < jobs.rows(); ++j) {
      const bool is_known = jobs(j, trial) >= 0 && jobs(j, trial) < static_cast<double>(trials.size());
      if (!is_known) unit.reject("jobs");
      const auto i = static_cast<std::size_t>(jobs(j, trial));
      const bool is_brief = jobs(j, brief) != 0;
      Trial& one = trials[i];
      one.epochs_trained += static_cast<double>((is_brief ? briefly(one.setting) : one.setting).epochs);
      (is_brief ? one.score : in_full[i].emplace_back()) = score_in(jobs.row(j));
    }
  }
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Trial& one = trials[i];
    if (!in_full[i].empty()) {
      const bool finite = std::ranges::none_of(in_full[i], [](const Score& s) { return std::isnan(s.cel); });
      one.score = finite ? average({}, in_full[i]) : Score();
      one.reached = in_full[i].size() == options.folds ? Reached::complete : Reached::one_fold;
    }
    if (std::isnan(one.score.cel)) one.reached = Reached::diverged;
  }
  return {std::move(trials), contest.baseline_scores};
}

}  // namespace oncoloom::rinn
