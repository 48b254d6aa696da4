#pragma once

#include "oncoloom/rinn/model.hpp"

namespace oncoloom::rinn {

/// Gives the probability that each gene's expression is changed, for as many samples at a time as suits.
class Predictor {
 public:
  /// `covariates` must be given exactly when the model was trained with them.
  Predictor(const Archive& model, const BinaryTable& sga, const Sheet* covariates, Monitor& monitor);

  /// The samples in id order, and the genes.
  [[nodiscard]] const Labels& labels() const { return labels_; }
  /// How many samples have about a million probabilities.
  [[nodiscard]] std::size_t block() const;
  /// rows x genes.
  [[nodiscard]] Matrix<float> probabilities(std::span<const Index> rows);

 private:
  Labels labels_;
  Data data_;
  std::unique_ptr<Network> network_;
};

}  // namespace oncoloom::rinn
