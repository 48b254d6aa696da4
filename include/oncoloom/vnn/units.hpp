#pragma once

#include <string>

#include "oncoloom/compute/subsystem.hpp"
#include "oncoloom/nn/optimiser.hpp"

namespace oncoloom::vnn {

/// The authors' proximal step divides most weights by 1 + 2e-6.
inline constexpr nn::Penalty published_decay{.decay = 2e-6F};

/// DrugCell's starting weights, U(+-0.1 / sqrt(fan-in)). A null `random` gives zeros, to be loaded over.
[[nodiscard]] nn::Initialiser small_uniform(Random* random, std::size_t fan_in);
/// The same, where the fan-in depends on the row and column.
[[nodiscard]] nn::Initialiser small_uniform(Random* random,
                                            std::function<std::size_t(std::size_t, std::size_t)> fan_in);

/// The parameters of `count` units of one width: each a tanh, a batch normalisation and a head.
class Units {
 public:
  Units(nn::Parameters& parameters, const std::string& name, std::size_t count, std::size_t width,
        Random* random);
  /// Gives each neuron a bias before its tanh.
  void add_bias(nn::Parameters& parameters, const std::string& name, const nn::Initialiser& initialiser);

  [[nodiscard]] compute::UnitArrays arrays() const;
  /// Hands on the gradients of some of the units.
  void update(nn::Optimiser& optimiser, std::size_t first = 0, std::size_t count = 1) const;

 private:
  std::size_t width_;
  const nn::Parameter* neurons_;
  const nn::Parameter* heads_;
  const nn::Parameter* running_;
  const nn::Parameter* bias_ = nullptr;
  compute::Tensor moments_, neuron_gradients_, head_gradients_, bias_gradients_;
};

}  // namespace oncoloom::vnn
