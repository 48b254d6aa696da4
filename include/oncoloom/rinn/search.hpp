#pragma once

#include <optional>
#include <vector>

#include "oncoloom/rinn/setting.hpp"
#include "oncoloom/rinn/study.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::rinn {

/// The values that one part of a setting may take. An enum's are its numbers.
struct Axis {
  std::vector<double> values;
  bool is_range = false;  ///< Anything between two values, log-uniformly.
  /// Marks a default, which a grid does not vary: there it has the value of the base setting.
  bool is_default = false;
};

struct Space {
  Axis arch{{0}, false, true};
  Axis activation{
      {static_cast<double>(compute::Activation::softplus), static_cast<double>(compute::Activation::relu)},
      false,
      true};
  Axis layers{{}, false, true};  ///< Empty: 2 to 8 for a RINN, and 1 to 4 for a DNN.
  Axis hidden{{24, 100}, true, true};
  Axis epochs{{40, 200}, true, true};
  Axis batch{{32, 256}, true, true};
  Axis lr{{5e-4, 5e-3}, true, true};
  Axis l1{{}, false, true};  ///< Empty: from half of default_l1() to four times it.
};

struct SearchOptions {
  Space space;
  Setting base{.epochs = 200, .patience = 0};  ///< What the space leaves open.
  bool grid = false;                           ///< Every combination of the values, in a random order.
  std::optional<std::size_t> trials;           ///< By default 64, or the whole grid.
  std::size_t folds = 3;                       ///< Of all_folds.
  /// Settings compete in brackets of this many. All train briefly on one fold; about a third of them train
  /// in full on that fold; an eighth go on to the other folds. 1 trains every setting on every fold.
  std::size_t bracket = 16;
  std::size_t refit = 10;  ///< The best are trained again on all rows.

  /// No setting is dropped, and the ranges enclose the paper's best ten.
  [[nodiscard]] static SearchOptions paper();
};

/// How far a setting got. Scores compare only within a stage.
enum class Reached : unsigned char { complete, one_fold, brief, diverged };

struct Trial {
  std::size_t number = 0;  ///< From 1; with the seed it determines the setting.
  Setting setting;
  Reached reached = Reached::diverged;
  Score score;  ///< The mean over the folds that it ran.
  /// Of a complete trial: from the origin, with cel and sum_abs_w each scaled from 0 to 1 over those trials.
  double distance = not_available;
  bool on_front = false;  ///< Complete, and no other such trial has both a lower cel and smaller weights.
  double epochs_trained = 0;
};

struct SearchResult {
  std::vector<Trial> trials;    ///< Best first.
  std::vector<Archive> models;  ///< Of the first trials.
  Score baseline;               ///< The covariates, or the prevalence, on the same folds.
  Names samples;
};

[[nodiscard]] SearchResult search(const Inputs& inputs, const SearchOptions& options,
                                  run::Scheduler& scheduler);

}  // namespace oncoloom::rinn
