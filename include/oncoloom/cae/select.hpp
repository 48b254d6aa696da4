#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oncoloom/cae/cohort.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cae {

/// A point of a run's characteristic plot.
struct Checkpoint {
  double epoch = 0;
  double temperature = 0;
  double mean_max = 0;    ///< The nodes' mean probability of their choice.
  double loss = 0;        ///< The squared error of a scaled feature, since the last checkpoint.
  double validation = 0;  ///< The same from the nodes' choices alone, on held-out samples.
};

/// One autoencoder, and the search that followed it. Features are positions in Cohort::features.
struct Run {
  /// The mean-max that the concrete autoencoder's authors accept.
  static constexpr double settled = 0.99;

  Indices chosen;                     ///< The nodes' distinct choices.
  std::vector<double> probabilities;  ///< Of each of those.
  std::vector<Checkpoint> history;
  // Without refinement, these two are `chosen`, and have no error.
  Indices exchanged;  ///< k features, of which no single swap lowers the error.
  Indices panel;      ///< The best that tempering found from there, in greedy selection's order.
  double exchanged_error = 0;
  double error = 0;

  [[nodiscard]] bool converged() const { return history.back().mean_max >= settled; }
};

/// For each of `features`, how many of the runs have it in `list`.
[[nodiscard]] Indices frequencies(std::span<const Run> runs, Indices Run::* list, std::size_t features);

/// Up to `most` of the features that the networks chose, most often chosen first. Ties go to the surer.
[[nodiscard]] Indices most_voted(std::span<const Run> runs, std::size_t most);

/// The refined run with the least error.
[[nodiscard]] const Run& best_of(std::span<const Run> runs);

class Problem;

/// Picks the features that best rebuild the rest.
class Selection {
 public:
  /// Releases the cohort's values once they are scaled.
  Selection(Cohort& cohort, const Holdout& holdout, const Options& options, run::Scheduler& scheduler);
  ~Selection();

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  /// k distinct features, most frequent first.
  [[nodiscard]] const Indices& panel() const { return panel_; }
  [[nodiscard]] const learn::Split& split() const;

  struct Stage {
    Indices panel;
    Score score;
  };
  /// The panel; greedy selection and the highest variances; and what the steps before the panel gave.
  /// With labels, an SVM learns from the training samples and is scored on the held-out ones.
  [[nodiscard]] std::vector<Stage> stages() const;
  /// The scaling, and the ridge regression that rebuilds all features from the panel.
  [[nodiscard]] Archive model() const;

 private:
  const Cohort& cohort_;
  Options options_;
  std::unique_ptr<const Problem> problem_;
  std::vector<Run> runs_;
  Indices panel_;
};

}  // namespace oncoloom::cae
