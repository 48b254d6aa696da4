#pragma once

#include <vector>

#include "oncoloom/nn/training.hpp"
#include "oncoloom/rinn/setting.hpp"
#include "oncoloom/rinn/study.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::rinn {

struct Options {
  Setting setting;
  /// The share of samples that are only scored.
  double holdout = 0.1;
  /// Whether the model gets what its graph needs, which only one that is kept does.
  bool with_carriers = true;
};

struct Result {
  Archive model;
  nn::History history;
  std::vector<Score> scores;       ///< The network, then the baselines.
  std::vector<Score> gene_scores;  ///< The network's, by gene.
  Names samples;
  Names roles;  ///< For each sample: "train", "validation" or "test".
};

/// Learns expression changes from alterations.
[[nodiscard]] Result train(const Inputs& inputs, const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::rinn
