#pragma once

#include "oncoloom/cae/select.hpp"

namespace oncoloom::cae {

/// The matrix in id and name order, split, and scaled to 0..1 on the training rows. Constant features are
/// zero.
struct Profiles {
  Names features;
  Matrix<float> training;  ///< Centred: the scaled values less `means`.
  Matrix<float> held_out;  ///< Likewise.
  std::vector<float> lows;
  std::vector<float> spans;
  std::vector<float> means;
};

[[nodiscard]] Profiles prepare(Table<float> data, const Sheet* labels, const Options& options,
                               run::Scheduler& scheduler);

}  // namespace oncoloom::cae
