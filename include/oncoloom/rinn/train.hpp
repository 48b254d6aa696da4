#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/table.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/rinn/network.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::rinn {

struct Options {
  Arch arch = Arch::rinn;
  compute::Activation activation = compute::Activation::softplus;
  /// By default 8 for a RINN and 2 for a DNN, as in the paper's best models.
  std::optional<std::size_t> layers;
  std::size_t hidden = 50;
  std::size_t epochs = 1000;
  /// Stop after this many epochs without a gain in the penalised loss of a tenth of the training rows,
  /// and keep the best epoch. Zero trains on all of them for exactly `epochs`.
  std::size_t patience = 50;
  std::size_t batch = 135;
  double lr = 1e-3;
  /// The loss is a mean over genes but the penalty a sum, so by default this follows the data's shape.
  std::optional<double> l1;
  /// The share of samples that are only scored.
  double holdout = 0.1;

  /// The paper's best RINN.
  [[nodiscard]] static Options paper() { return {.epochs = 303, .patience = 0, .l1 = 5e-6}; }
};

/// Held-out scores. The two ranking scores are NaN for a gene with one class, which averages skip.
struct Score {
  std::string name;  ///< Of the model, or of the gene.
  double cel = not_available;
  double auroc = not_available;
  double aupr = not_available;
  double sum_abs_w = not_available;
};

struct Result {
  Archive model;
  nn::History history;
  std::vector<Score> scores;       ///< The network, then the baselines.
  std::vector<Score> gene_scores;  ///< The network's, by gene.
  Names samples;
  Names roles;  ///< For each sample: "train", "validation" or "test".
};

/// Learns expression changes from alterations. `covariates` may be null.
[[nodiscard]] Result train(const BinaryTable& sga, const BinaryTable& deg, const Sheet* covariates,
                           const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::rinn
