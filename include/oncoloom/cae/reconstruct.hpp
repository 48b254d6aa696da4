#pragma once

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::cae {

struct Reconstruction {
  /// The samples in id order, by the model's features, in the units that it was trained on.
  /// The panel's measured values stay as they are.
  Table<float> profiles;
  Indices rows;     ///< Each sample's in the cohort.
  Indices checked;  ///< The features outside the panel that the cohort has too.
  Indices columns;  ///< Theirs in the cohort.
};

/// Throws InputError if `cohort` lacks a feature of the panel; or, unless `any_scale`, if its values lie so
/// far from the training samples' that they must be in other units.
[[nodiscard]] Reconstruction reconstruct(const Archive& stored, const Table<float>& cohort, bool any_scale,
                                         Monitor& monitor);

/// For each checked feature, the correlation of its measured and rebuilt values.
[[nodiscard]] std::vector<double> agreement(const Reconstruction& result, const Table<float>& cohort);

}  // namespace oncoloom::cae
