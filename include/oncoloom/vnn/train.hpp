#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/ontology.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::vnn {

struct Options {
  /// Of Adam, before any pruning. By default, enough for about 1,500 steps, or 400 if pruning follows.
  std::optional<std::size_t> epochs;
  std::size_t batch = 3000;
  double lr = 3e-3;
  /// The share of pairs that are only scored, when no test rows are given.
  double holdout = 0.2;

  /// The most rounds of pruning; zero does not prune.
  std::size_t rounds = 0;
  /// The rounds end once so few terms are left.
  std::size_t max_terms = 100;
  /// Lambda of equation 3, on the gene links, and eta of equation 4, on the links between terms.
  /// PALM starts from these and raises both by a fifth in each round.
  double l0 = 1e-10;
  double group_lasso = 1e-5;
  /// In each half of one of the authors' rounds.
  std::size_t round_epochs = 10;

  /// As the authors' code: batches in file order, responses unscaled, heads during pruning, running
  /// statistics as they fall, the last epoch, chance links to genes that training never saw mutated, and
  /// proximal steps of a fixed size, which remove small links whether or not they matter.
  /// Otherwise pruning is PALM, and the epoch is chosen on a tenth of the training pairs.
  bool as_published = false;

  [[nodiscard]] static Options pruning() { return {.rounds = 100}; }
  /// The paper tuned its pruning on each cohort and does not give the values. These suit stomach.
  [[nodiscard]] static Options paper(bool prune) {
    if (prune) {
      return {
          .epochs = 40, .rounds = 300, .max_terms = 99, .l0 = 0.1, .group_lasso = 1.5, .as_published = true};
    }
    return {.epochs = 300, .lr = 1e-3, .as_published = true};
  }
};

struct Inputs {
  OntologyLinks ontology;
  BinaryTable genotypes;
  BinaryTable fingerprints;
  Responses responses;
  std::optional<Responses> test;
};

struct Score {
  std::string model;
  double pearson = not_available;
  /// The mean over the drugs with at least three scored pairs.
  double within_drug_pearson = not_available;
  double terms = not_available;
  double genes = not_available;
};

struct Result {
  Archive model;
  nn::History history;  ///< Its losses are the prediction's mean squared error, in the responses' units.
  std::vector<Score> scores;  ///< The network, then the baselines.
  OntologyLinks survivors;
  Responses test;
  std::vector<float> predicted;  ///< For each row of `test`.
};

[[nodiscard]] Result train(const Inputs& inputs, const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::vnn
