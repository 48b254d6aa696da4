#pragma once

#include <string>

#include "oncoloom/cae/options.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/learn/split.hpp"

namespace oncoloom::cae {

/// A matrix, and what is known of its samples. Rows are those of `data`, and lists of them go in id order.
/// Features are numbered in name order.
struct Cohort {
  /// `labels` may be null. An empty `column` is their first.
  Cohort(Table<float> matrix, const Sheet* labels, const std::string& column, Monitor& monitor);

  Table<float> data;
  Indices rows;
  Indices columns;  ///< Each feature's in `data`.
  Names features;
  Names class_names;  ///< Empty without labels.
  Indices classes;    ///< For each row; `absent` where it has no label.

  [[nodiscard]] bool has_labels() const { return !class_names.empty(); }
  /// Those of `among` that have a label.
  [[nodiscard]] Indices labelled(const Indices& among) const;
  [[nodiscard]] learn::Split split(const Holdout& holdout) const;
};

/// How well a panel does. What could not be measured is NaN.
struct Score {
  std::string selector;
  std::size_t k = 0;
  /// Of ridge regression from the panel, over all features scaled to 0..1.
  double training_mse = not_available;
  double held_out_mse = not_available;
  /// Of a linear SVM on the panel. The last three are means over the classes.
  double accuracy = not_available;
  double precision = not_available;
  double recall = not_available;
  double f1 = not_available;
};

}  // namespace oncoloom::cae
