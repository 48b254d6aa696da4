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
  /// The covariates of some rows, as the network reads them. Throws InputError for a value that would swamp
  /// it, a million standard deviations from the mean of its training.
  [[nodiscard]] Matrix<double> encode(const Sheet& sheet, const Indices& rows) const;
};

/// Throws InputError unless a model's weights are finite, and have the shapes that it describes.
void check_model(const Archive& model);

/// The rows that a loaded network takes at a time.
inline constexpr std::size_t network_batch = 128;
/// The network of a model file, ready to predict.
[[nodiscard]] std::unique_ptr<Network> load_network(const Archive& model);

/// The largest |value|, or NaN if there is one.
[[nodiscard]] float peak_of(std::span<const float> values);

}  // namespace oncoloom::rinn
