#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/nn/training.hpp"
#include "oncoloom/run/scheduler.hpp"
#include "oncoloom/vnn/model.hpp"

namespace oncoloom::vnn {

/// What is held out, and so which question a score answers.
enum class Split : unsigned char { pairs, cells, drugs };
inline constexpr std::array all_splits{Split::pairs, Split::cells, Split::drugs};
[[nodiscard]] std::string_view name_of(Split split);

struct Options {
  /// The size that cross-validation may not exceed.
  static constexpr std::size_t most_terms = 100;

  /// Of Adam, before any pruning. By default 400, or 100 if pruning follows.
  std::optional<std::size_t> epochs;
  /// By default all the pairs. The default network takes whole drugs, so its batches are about this large.
  std::optional<std::size_t> batch;
  double lr = 0.01;
  /// The share that is only scored, when no test rows are given.
  double holdout = 0.2;
  Split split = Split::pairs;
  /// Of pairs, which choose the size, and of cell lines, which check the survivors. Zero does neither.
  std::size_t folds = 5;
  /// The most genes that predictions for new cell lines use.
  std::size_t markers = 30;

  /// The most rounds of pruning; zero does not prune.
  std::size_t rounds = 0;
  /// The rounds end once so few terms are left. By default cross-validation chooses.
  std::optional<std::size_t> max_terms;
  /// Lambda of equation 3, on the gene links, and eta of equation 4, on the links between terms.
  /// PALM starts from these and raises both by 30% in each round.
  double l0 = 2e-4;
  double group_lasso = 1e-2;
  /// In each half of one of the authors' rounds.
  std::size_t round_epochs = 10;
  /// Prunings from different seeds. The first is the model, and the others only count survivors.
  std::size_t runs = 1;

  /// As the authors' code: DrugCell's network with its heads, batches in file order, responses unscaled,
  /// running statistics as they fall, chance links to genes that training never saw mutated, and proximal
  /// steps of a fixed size, which remove small links whether or not they matter. Nothing is cross-validated.
  bool as_published = false;

  [[nodiscard]] static Options pruning() { return {.rounds = 100}; }
  /// The paper tuned its pruning on each cohort and does not give the values. These suit stomach.
  [[nodiscard]] static Options paper(bool prune) {
    if (!prune) return {.epochs = 300, .batch = 3000, .lr = 1e-3, .as_published = true};
    return {.epochs = 40,
            .batch = 3000,
            .lr = 3e-3,
            .rounds = 300,
            .max_terms = 99,
            .l0 = 0.1,
            .group_lasso = 1.5,
            .as_published = true};
  }
};

struct Score {
  std::string model;
  double pearson = not_available;
  /// The mean over the drugs with at least three scored pairs.
  double within_drug_pearson = not_available;
  double terms = not_available;
  double genes = not_available;
  Split split = Split::pairs;
  double p = not_available;  ///< Of the check on held-out cell lines.
};

/// A size along the path of penalties, and how it did on the validation pairs.
struct PathPoint {
  std::size_t max_terms = 0;
  double terms = 0;  ///< Means over the folds.
  double genes = 0;
  double mse = 0;
  double excess_se = 0;  ///< The standard error of the difference from the lowest mse.
  bool chosen = false;
};

struct Result {
  Archive model;
  nn::History history;  ///< Its losses are in the responses' units, squared.
  /// The network and the baselines on the test pairs, and then on held-out cell lines, if it was checked.
  std::vector<Score> scores;
  std::vector<PathPoint> path;
  Pairs test;
  std::vector<float> predicted;  ///< For each pair of `test`.
};

[[nodiscard]] Result train(const Inputs& inputs, const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::vnn
