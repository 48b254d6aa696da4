#pragma once

#include <optional>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/rinn/network.hpp"

namespace oncoloom::rinn {

enum class Start : unsigned char {
  /// The outputs start at the baseline, and the penalty rises over the first steps. At full strength from
  /// the start, it can erase the small first weights before they have found anything.
  warm,
  cold,  ///< Random biases, unless there are covariates, and the whole penalty.
};

/// Everything that decides how one network is trained.
struct Setting {
  Arch arch = Arch::rinn;
  compute::Activation activation = compute::Activation::softplus;
  /// By default 8 for a RINN and 2 for a DNN, as in the paper's best models.
  std::optional<std::size_t> layers;
  std::size_t hidden = 50;
  std::size_t epochs = 1000;
  /// Stop after this many epochs without a gain in the penalised loss of a tenth of the training rows,
  /// and go back to the best epoch. Zero trains on all of them for exactly `epochs`.
  std::size_t patience = 50;
  /// The share of the epochs, at the end, in which the rate falls to zero. The penalty keeps idle weights
  /// hovering within a few steps of zero, so they then come to rest there and are made exactly zero.
  double settle = 0.25;
  std::size_t batch = 135;
  double lr = 1e-3;
  /// The loss is a mean over genes but the penalty a sum, so by default this follows the data's shape.
  std::optional<double> l1;
  Start start = Start::warm;

  /// The paper's best RINN.
  [[nodiscard]] static Setting paper() {
    return {.epochs = 303, .patience = 0, .settle = 0, .l1 = 5e-6, .start = Start::cold};
  }

  [[nodiscard]] std::size_t depth() const { return layers.value_or(arch == Arch::rinn ? 8 : 2); }

  /// Throws InputError for a model of format 1, which does not say.
  [[nodiscard]] static Setting load(const Archive& model);
  void store(Archive& model) const;
};

/// The penalty that leaves a network of this many training samples and genes neither dense nor dead.
[[nodiscard]] double default_l1(std::size_t samples, std::size_t genes);

}  // namespace oncoloom::rinn
