#pragma once

#include <optional>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/rinn/study.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::rinn {

struct EvaluationOptions {
  /// Zero scores the saved network, on the samples that it never saw. More train its setting again for that
  /// many of all_folds. By default zero if there are such samples, and otherwise three.
  std::optional<std::size_t> folds;
  std::size_t euclidean_k = 21;
  std::size_t jaccard_k = 45;
  /// The neighbours' majority as 0 or 1, where their share would rank samples and say how sure it is.
  bool hard_votes = false;
  bool trapezoid = false;  ///< For AUPR, in place of average precision.
  /// Score a searched setting on the folds that chose it, which flatters it, and not on the next ones.
  bool search_folds = false;

  [[nodiscard]] static EvaluationOptions paper() {
    return {.hard_votes = true, .trapezoid = true, .search_folds = true};
  }
};

/// The network, or a baseline.
struct Contender {
  Score mean;
  std::vector<Score> by_fold;
  std::vector<Score> by_gene;  ///< Averaged over the folds.
};

struct Evaluation {
  Indices folds;              ///< From 1; none if the saved network was scored.
  std::vector<Names> scored;  ///< The samples of each fold, or those that the saved network never saw.
  std::vector<Contender> contenders;  ///< The network first.
};

/// `roles` is the samples.tsv of the model's run, and may be null. Baselines learn from the samples that the
/// network saw, so a cohort without those has only the random one.
[[nodiscard]] Evaluation evaluate(const Archive& model, const Sheet* roles, const Inputs& inputs,
                                  const EvaluationOptions& options, run::Scheduler& scheduler);

}  // namespace oncoloom::rinn
