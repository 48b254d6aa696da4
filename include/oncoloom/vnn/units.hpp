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

/// `count` units of one width, stacked along the rows: each a tanh, a batch normalisation and a head.
class Units {
 public:
  Units(nn::Parameters& parameters, const std::string& name, std::size_t count, std::size_t width,
        std::size_t max_cases, Random* random);
  /// Gives each neuron a bias before its tanh.
  void add_bias(nn::Parameters& parameters, const std::string& name, const nn::Initialiser& initialiser);

  /// Where a unit's input goes, and where forward() leaves its output.
  [[nodiscard]] compute::View input(std::size_t unit) const { return of(squashed_, unit); }
  [[nodiscard]] compute::View state(std::size_t unit) const { return of(states_, unit); }

  /// A negative momentum normalises by the running statistics.
  void forward(std::size_t unit, const compute::Cases& cases, float momentum) const;
  /// Turns `delta` from the state's gradient into the input's, and adds the head's loss to `total`.
  void backward(std::size_t unit, const compute::Cases& cases, float head_weight, const compute::View& delta,
                compute::Total& total) const;
  void update(nn::Optimiser& optimiser) const;
  /// The head's value for the first `cases`.
  [[nodiscard]] Matrix<float> head(std::size_t unit, std::size_t cases) const;

 private:
  [[nodiscard]] compute::View of(compute::View all, std::size_t unit) const {
    return all.row_range(unit * width_, width_);
  }
  [[nodiscard]] compute::UnitWeights weights(std::size_t unit) const;
  [[nodiscard]] compute::UnitState kept(std::size_t unit, std::size_t cases) const;

  std::size_t width_;
  const nn::Parameter* neurons_;
  const nn::Parameter* heads_;
  const nn::Parameter* running_;
  const nn::Parameter* bias_ = nullptr;
  compute::Tensor squashed_, states_, moments_, by_case_;
  compute::Tensor neuron_gradients_, head_gradients_, bias_gradients_;
};

}  // namespace oncoloom::vnn
