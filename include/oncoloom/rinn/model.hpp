#pragma once

#include "oncoloom/core/covariates.hpp"
#include "oncoloom/rinn/network.hpp"

namespace oncoloom::rinn {

/// Everything about a trained network but its weights, as a model file has it.
struct Description {
  Architecture architecture;
  Names inputs;
  Names outputs;
  Covariates covariates;

  [[nodiscard]] static Description load(const Archive& model);
  void store(Archive& model) const;
  /// "h3.12" for the twelfth of the third layer, where `unit` counts through all the layers from zero.
  [[nodiscard]] std::string unit_name(std::size_t unit) const;
  /// Throws UsageError unless covariates are given exactly when the model has them.
  void check_covariates(const Sheet* given) const;
};

/// The network of a model file, ready to predict.
[[nodiscard]] std::unique_ptr<Network> load_network(const Archive& model);

/// Samples (in id order) x genes: the probability that each gene's expression is changed.
/// `covariates` must be given exactly when the model was trained with them.
[[nodiscard]] Table<float> predict(const Archive& model, const BinaryTable& sga, const Sheet* covariates,
                                   Monitor& monitor);

}  // namespace oncoloom::rinn
