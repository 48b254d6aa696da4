#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oncoloom/cae/cohort.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cae {

struct FeatureList {
  std::string name;
  Indices features;  ///< Distinct, the best first.
};

/// Finds the `names` of the list `name` among the cohort's features, and reports those that it lacks.
[[nodiscard]] Indices find_features(const Cohort& cohort, const std::string& name, const Names& names,
                                    Monitor& monitor);

struct ClassScore {
  std::size_t samples = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

struct Evaluated {
  Score score;                      ///< The SVM's measures are means over the folds.
  Matrix<Index> confusion;          ///< True classes x predicted, summed over the folds.
  std::vector<ClassScore> classes;  ///< From that sum.
};

class Problem;

/// Scores lists of features by the error on held-out samples, and by a cross-validated SVM on all samples.
class Evaluation {
 public:
  /// The lists are followed by three baselines as long as the first: greedy, variance and random.
  Evaluation(const Cohort& cohort, std::vector<FeatureList> lists, const Holdout& holdout, std::size_t folds,
             run::Scheduler& scheduler);
  ~Evaluation();

  [[nodiscard]] const std::vector<FeatureList>& lists() const { return lists_; }
  /// How many come before the baselines.
  [[nodiscard]] std::size_t given() const { return given_; }
  [[nodiscard]] std::vector<Evaluated> scores() const { return evaluate(lists_); }
  /// The scores of the first 5, 10, 20, 40, ... features of each list given, and of greedy selection,
  /// short of the whole list.
  [[nodiscard]] std::vector<Score> curves() const;

 private:
  [[nodiscard]] std::vector<Evaluated> evaluate(const std::vector<FeatureList>& lists) const;

  const Cohort& cohort_;
  std::vector<FeatureList> lists_;
  std::size_t given_;
  std::unique_ptr<const Problem> problem_;
  Indices classes_;                  ///< Of the training rows, and then the held-out ones.
  std::vector<learn::Split> folds_;  ///< By position in that.
  Monitor& monitor_;
};

/// Samples in two dimensions.
struct Embedding {
  Indices rows;
  Matrix<float> points;  ///< 2 x rows.
};

/// t-SNE of the scaled `features`, for all samples or `most` at random.
[[nodiscard]] Embedding embed(const Cohort& cohort, const Indices& features, std::size_t most,
                              run::Scheduler& scheduler);

}  // namespace oncoloom::cae
