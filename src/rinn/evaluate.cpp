#include "oncoloom/rinn/evaluate.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/neighbours.hpp"
#include "oncoloom/learn/regression.hpp"
#include "rinn/baselines.hpp"
#include "rinn/fit.hpp"
#include "rinn/scores.hpp"
#include "rinn/trials.hpp"

namespace oncoloom::rinn {
namespace {

/// Kept 1e-15 from 0 and 1, as scikit-learn's log_loss did for the paper.
float logit_of(double probability) {
  constexpr float limit = 34.538776F;
  return std::clamp(std::log(static_cast<float>(probability / (1 - probability))), -limit, limit);
}

Matrix<float> neighbour_logits(const Cohort& cohort, const Indices& seen, const Indices& test,
                               const Matrix<double>& prevalence, learn::Metric metric,
                               const EvaluationOptions& options) {
  const std::size_t k =
      std::min(seen.size(), metric == learn::Metric::jaccard ? options.jaccard_k : options.euclidean_k);
  Matrix<float> values = learn::neighbour_votes(cohort.sga.select_rows(seen), cohort.deg.select_rows(seen),
                                                cohort.sga.select_rows(test), metric, k);
  // The prevalence casts one more vote, so that no soft vote is certain.
  const double weight = 1 / static_cast<double>(k + 1);
  std::vector<double> priors;
  for (const double logit : prevalence.flat()) priors.push_back(weight * learn::sigmoid(logit));
  parallel_for(values.rows(), [&](std::size_t i) {
    std::ranges::transform(values.row(i), priors, values.row(i).begin(), [&](double share, double prior) {
      return logit_of(options.hard_votes ? static_cast<double>(share > 0.5) : (1 - weight) * share + prior);
    });
  });
  return values;
}

/// Gathers each contender's scores, a fold at a time.
class Scoreboard {
 public:
  Scoreboard(const Cohort& cohort, const EvaluationOptions& options, const run::Scheduler& scheduler)
      : cohort_(cohort), options_(options), random_(scheduler.random("random")) {}

  /// `baseline` is fit_baseline() of the rows that the network saw, if the cohort has any.
  void add_fold(const Archive& model, const Roles& roles, const Matrix<double>& baseline) {
    const Scorer scorer(cohort_, roles.test, options_.trapezoid);
    std::vector<Scores>& fold = folds_.emplace_back(1, scorer.of_network(model));
    if (const Indices seen = roles.seen(); !seen.empty()) {
      std::ranges::move(scorer.of_baselines(seen, baseline), std::back_inserter(fold));
      const Matrix<double> prevalence = fit_prevalence(cohort_, seen);
      for (const auto& [name, metric] :
           {std::pair{"knn_jaccard", learn::Metric::jaccard}, {"knn_euclidean", learn::Metric::euclidean}}) {
        fold.insert(fold.end() - 1, scorer.of_logits(name, neighbour_logits(cohort_, seen, roles.test,
                                                                            prevalence, metric, options_)));
      }
    }
    Matrix<float> guesses(roles.test.size(), cohort_.genes());
    for (float& guess : guesses.flat()) guess = logit_of(random_.uniform());
    fold.push_back(scorer.of_logits("random", guesses));
  }

  [[nodiscard]] std::vector<Contender> contenders() const {
    std::vector<Contender> all;
    for (std::size_t c = 0; c < folds_.front().size(); ++c) {
      Contender& one = all.emplace_back();
      for (const auto& fold : folds_) one.by_fold.push_back(fold[c].mean);
      one.mean = average(one.by_fold.front().name, one.by_fold);
      for (std::size_t gene = 0; gene < cohort_.genes(); ++gene) {
        std::vector<Score> folds;
        for (const auto& fold : folds_) folds.push_back(fold[c].by_gene[gene]);
        one.by_gene.push_back(average(folds.front().name, folds));
      }
    }
    return all;
  }

 private:
  const Cohort& cohort_;
  const EvaluationOptions& options_;
  Random random_;
  std::vector<std::vector<Scores>> folds_;  ///< Each has every contender.
};

/// Which of the cohort's samples the saved network saw. Without a record, none.
Roles saved_roles(const Cohort& cohort, const Sheet* record) {
  Indices rows(cohort.size(), absent);
  if (record == nullptr) return {.test = all_indices(cohort.size())};
  const Names& roles = record->columns[record->column("role")].text;
  try {
    Monitor silent;  // samples that the record lacks are scored, not dropped
    rows = look_up_samples({.samples = cohort.samples}, *record, silent);
  } catch (const InputError&) {
    return {.test = all_indices(cohort.size())};  // a new cohort altogether
  }
  const auto seen = [&](Index i) { return rows[i] != absent && roles[rows[i]] != "test"; };
  return {.training = indices_where(rows.size(), seen),
          .test = indices_where(rows.size(), std::not_fn(seen))};
}

Evaluation score_saved(const Archive& model, const Cohort& cohort, const Roles& roles,
                       const EvaluationOptions& options, run::Scheduler& scheduler) {
  if (roles.test.empty()) {
    throw InputError("the network was trained on every one of these samples",
                     "give it others, or --folds 3 to cross-validate its setting");
  }
  scheduler.monitor().note(fmt::format("scoring the saved network on {} samples; {} others trained it",
                                       roles.test.size(), roles.training.size()));
  Scoreboard board(cohort, options, scheduler);
  board.add_fold(model, roles,
                 roles.training.empty() ? Matrix<double>() : fit_baseline(cohort, roles.training));
  return {.scored = {pick(cohort.samples, roles.test)}, .contenders = board.contenders()};
}

/// Whether the inputs have other features or covariates than a model, which its cohort then lacks.
bool is_narrowed(const Description& model, const Inputs& inputs) {
  return distinct(inputs.sga.features) != model.inputs || distinct(inputs.deg.features) != model.outputs ||
         (inputs.covariates && distinct(inputs.covariates->features) != model.covariates.names());
}

Evaluation cross_validate(const Archive& model, const Cohort& cohort, bool narrowed, std::size_t count,
                          const EvaluationOptions& options, run::Scheduler& scheduler) {
  const Setting setting = Setting::load(model);
  const bool searched = model.texts.contains("search.folds");
  const std::size_t key = searched ? model.count("search.fold_key") : fold_key(scheduler);
  const std::size_t first = searched && !options.search_folds ? model.count("search.folds") : 0;
  if (first + count > all_folds) {
    scheduler.monitor().warn("some of these folds also chose the setting, which flatters it");
  }
  Evaluation evaluation;
  std::vector<Roles> roles;
  std::vector<Matrix<double>> baselines;
  Names ids;
  for (std::size_t i = 0; i < count; ++i) {
    const auto fold = static_cast<Index>((first + i) % all_folds);
    evaluation.folds.push_back(fold + 1);
    evaluation.scored.push_back(
        pick(cohort.samples, roles.emplace_back(fold_roles(cohort.size(), fold, key)).test));
    baselines.push_back(fit_baseline(cohort, roles.back().training));
    if (setting.patience > 0) roles.back().set_validation_aside(scheduler.random("validation"));
    ids.push_back(fmt::format("fold {}{}", fold + 1, narrowed ? " of the model's features" : ""));
  }
  scheduler.monitor().note(fmt::format("training the model's setting again, for {} folds of ten", count));
  const std::vector<Archive> models = scheduler.run(
      "training", ids,
      [&](run::Unit& unit) {
        return fit(cohort, roles[unit.index], baselines[unit.index], setting, unit.random, unit.monitor);
      },
      cohort.training_bytes(setting));
  Scoreboard board(cohort, options, scheduler);
  for (std::size_t i = 0; i < count; ++i) board.add_fold(models[i], roles[i], baselines[i]);
  evaluation.contenders = board.contenders();
  return evaluation;
}

}  // namespace

Evaluation evaluate(const Archive& model, const Sheet* roles, const Inputs& inputs,
                    const EvaluationOptions& options, run::Scheduler& scheduler) {
  check_model(model);
  Monitor& monitor = scheduler.monitor();
  Cohort cohort(inputs, Description::load(model), monitor);
  const Roles saved = saved_roles(cohort, roles);
  const std::size_t folds = options.folds.value_or(roles == nullptr || saved.test.empty() ? 3 : 0);
  if (folds > 0) {
    cohort.prepare_training();
  } else if (roles == nullptr) {
    monitor.warn("no samples.tsv lies beside the model, so all these samples are taken to be new");
  }
  Evaluation evaluation = folds > 0 ? cross_validate(model, cohort, is_narrowed(cohort.description, inputs),
                                                     folds, options, scheduler)
                                    : score_saved(model, cohort, saved, options, scheduler);
  report_unranked(evaluation.contenders.front().by_gene, monitor);
  return evaluation;
}

}  // namespace oncoloom::rinn
