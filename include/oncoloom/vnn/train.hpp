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

  /// Pruning: each round is proximal steps of the authors' fixed size, then Adam with the zeros frozen.
  std::size_t rounds = 0;
  /// In each half of a round. Shrinkage is per step, so by default this is about 50 steps.
  std::optional<std::size_t> round_epochs;
  double l0 = 0.1;           ///< Lambda of equation 3, on the gene links.
  double group_lasso = 1.5;  ///< Eta of equation 4, on the links between terms.
  /// End the rounds as soon as so few terms are left, and raise eta by a fifth after each that falls
  /// short. Zero keeps eta fixed and runs every round.
  std::size_t max_terms = 100;

  /// As the authors' code: batches in file order, responses unscaled, running statistics as they fall,
  /// the last epoch, and chance links to genes that training never saw mutated. Otherwise the epoch is
  /// chosen on a tenth of the training pairs.
  bool as_published = false;

  [[nodiscard]] static Options pruning() { return {.rounds = 60}; }
  /// The settings of the authors' stomach script.
  [[nodiscard]] static Options paper(bool prune) {
    return {.epochs = 300,
            .lr = 1e-3,
            .rounds = prune ? 300U : 0U,
            .round_epochs = 10,
            .l0 = 1e-3,
            .group_lasso = 0.5,
            .max_terms = 0,
            .as_published = true};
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
