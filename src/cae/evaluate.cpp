#include "oncoloom/cae/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "cae/problem.hpp"
#include "cae/scores.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/tsne.hpp"

namespace oncoloom::cae {
namespace {

void add_counts(const Confusion& part, Confusion& sum) {
  std::ranges::transform(part.flat(), sum.flat(), sum.data(), std::plus());
}

}  // namespace

Indices find_features(const Cohort& cohort, const std::string& name, const Names& names, Monitor& monitor) {
  Indices features = match_features(cohort.features, names);
  const Names lacking = unmatched(names, features);
  std::erase(features, absent);
  if (features.empty()) {
    throw InputError(fmt::format("{} and {} share no feature: one has {}, the other {}", name,
                                 cohort.data.source, preview(names), preview(cohort.features)));
  }
  if (!lacking.empty()) {
    monitor.warn(
        fmt::format("only {} of the {} features of {} are scored", features.size(), names.size(), name));
  }
  monitor.dropped(fmt::format("features of {} that {} lacks", name, cohort.data.source), lacking);
  return features;
}

Evaluation::Evaluation(const Cohort& cohort, std::vector<FeatureList> lists, const Holdout& holdout,
                       std::size_t folds, run::Scheduler& scheduler)
    : cohort_(cohort), lists_(std::move(lists)), given_(lists_.size()), monitor_(scheduler.monitor()) {
  constexpr std::size_t longest = 5000;
  for (const FeatureList& list : lists_) {
    if (list.features.size() <= longest) continue;
    throw InputError(fmt::format("{} has {} features, and at most {} can be scored", list.name,
                                 list.features.size(), longest));
  }
  problem_ = std::make_unique<Problem>(cohort, cohort.split(holdout), Options{.k = lists_[0].features.size()},
                                       scheduler.random("components"));
  const Profiles& profiles = problem_->profiles();
  if (profiles.varying.empty())
    throw InputError(cohort.data.source + ": no feature varies over the training samples");
  profiles.report(cohort, monitor_);
  lists_.push_back({"greedy", problem_->greedy()});
  lists_.push_back({"variance", problem_->most_variable()});
  lists_.push_back({"random", problem_->at_random(scheduler.random("baseline"))});
  if (!cohort.has_labels()) return;
  classes_ = pick(cohort.classes, rows_of(profiles.split));
  folds_ = folds_of(indices_where(classes_.size(), [&](Index i) { return classes_[i] != absent; }), classes_,
                    folds, scheduler.random("folds"));
}

Evaluation::~Evaluation() = default;

std::vector<Evaluated> Evaluation::evaluate(const std::vector<FeatureList>& lists) const {
  const Profiles& profiles = problem_->profiles();
  const std::size_t class_count = cohort_.class_names.size();
  std::vector<Evaluated> results(lists.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(lists.size(), [&](std::size_t i) {
    monitor_.progress("scoring", static_cast<double>(done++) / static_cast<double>(lists.size()));
    const Codes codes = Codes::of(profiles, lists[i].features);
    Evaluated& result =
        results[i] = {score_errors(lists[i].name, profiles, codes), {class_count, class_count}};
    if (folds_.empty()) return;
    const Matrix<float> values = stacked(codes);
    std::vector<Confusion> confusions(folds_.size());
    parallel_for(folds_.size(), [&](std::size_t fold) {
      confusions[fold] = classify(values, classes_, class_count, folds_[fold]);
    });
    std::vector<Score> scores;
    for (const Confusion& confusion : confusions) {
      add_classification(confusion, scores.emplace_back(result.score));
      add_counts(confusion, result.confusion);
    }
    result.score = mean_score(scores);
    for (std::size_t c = 0; c < class_count; ++c) result.classes.push_back(score_class(result.confusion, c));
  });
  return results;
}

std::vector<Score> Evaluation::curves() const {
  std::vector<FeatureList> starts;
  for (const FeatureList& list : std::span(lists_).first(given_ + 1)) {
    for (const std::size_t size : {5, 10, 20, 40, 60, 80, 100, 200, 500, 1000}) {
      if (size < list.features.size()) starts.push_back({list.name, pick(list.features, all_indices(size))});
    }
  }
  std::vector<Score> scores;
  for (const Evaluated& result : evaluate(starts)) scores.push_back(result.score);
  return scores;
}

Embedding embed(const Cohort& cohort, const Indices& features, std::size_t most, run::Scheduler& scheduler) {
  Indices drawn = scheduler.random("embedded").permutation(cohort.rows.size());
  drawn.resize(std::min(most, drawn.size()));
  std::ranges::sort(drawn);
  Embedding embedding{pick(cohort.rows, drawn)};
  const Indices columns = pick(cohort.columns, features);
  const Matrix<float> values = cohort.data.values.select(embedding.rows, columns);
  embedding.points = learn::tsne(imputed(Scaling::fit(values).scaled(values)), scheduler.monitor());
  return embedding;
}

}  // namespace oncoloom::cae
