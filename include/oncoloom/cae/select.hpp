#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/table.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cae {

struct Options {
  /// The panel's size, and each run's number of selector nodes.
  std::size_t k = 100;
  std::size_t runs = 4;
  /// Each run's panel is improved by exchanging features, and then this many times from a random kick;
  /// the best panel wins. Zero ranks the features by how many runs chose them, as published.
  std::size_t refine = 50;
  /// Annealing spans the whole run, so fewer epochs also means faster cooling. By default, about 1,600 steps.
  std::optional<std::size_t> epochs;
  std::size_t batch = 64;
  std::size_t hidden = 300;
  double lr = 0.002;
  /// The selector settles only if its logits can travel about 150, so by default 150 / steps.
  /// The paper's preset uses `lr`.
  std::optional<double> selector_lr;
  /// The decoder rebuilds this many principal components, which is cheaper and selects as well. Zero
  /// rebuilds the features.
  std::size_t rank = 128;
  /// The share of samples that only score the panel.
  double holdout = 0.2;
  bool as_published = false;

  [[nodiscard]] static Options paper() {
    return {.runs = 100, .refine = 0, .epochs = 300, .batch = 16, .rank = 0, .as_published = true};
  }
};

struct Selection {
  struct Feature {
    std::string name;
    std::size_t frequency = 0;  ///< The runs whose panel has it.
  };
  /// The mean squared error of ridge regression from a panel, over all features scaled to 0..1.
  struct Score {
    std::string selector;
    double training_mse = 0;
    double held_out_mse = not_available;
  };
  struct Run {
    std::size_t distinct = 0;  ///< Nodes can settle on the same feature.
    double mean_max = 0;  ///< The nodes' mean probability of their choice; near 1 when they have settled.
    double loss = 0;      ///< The network's, in its last epoch.
    Names panel;
  };

  std::vector<Feature> panel;  ///< k distinct features, most frequent first.
  std::vector<Score> scores;   ///< The panel's, then those of greedy selection and of the highest variances.
  std::vector<Run> runs;
  Archive model;  ///< The scaling, and the ridge regression that rebuilds all features from the panel.
};

/// Picks the features of `data` that best rebuild the rest. `labels`, which may be null, stratify the
/// held-out samples by their first column. A missing value becomes its feature's training mean.
[[nodiscard]] Selection select(Table<float> data, const Sheet* labels, const Options& options,
                               run::Scheduler& scheduler);

}  // namespace oncoloom::cae
