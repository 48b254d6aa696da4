#pragma once

#include <memory>
#include <string>

#include "oncoloom/core/table.hpp"

/// What training, searching and evaluating share.
namespace oncoloom::rinn {

struct Inputs {
  BinaryTable sga;
  BinaryTable deg;
  std::unique_ptr<Sheet> covariates;  ///< May be null.
};

/// Held-out scores. The two ranking scores are NaN for a gene with one class, which averages skip.
struct Score {
  std::string name;  ///< Of the model, or of the gene.
  double cel = not_available;
  double auroc = not_available;
  double aupr = not_available;
  double sum_abs_w = not_available;
};

/// Cross-validation cuts the samples into this many folds, and need not run them all.
inline constexpr std::size_t all_folds = 10;

}  // namespace oncoloom::rinn
