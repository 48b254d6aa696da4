#pragma once

#include <span>
#include <vector>

#include "oncoloom/nn/layers.hpp"

namespace oncoloom::cae {

struct Architecture {
  std::size_t features = 0;
  std::size_t nodes = 0;
  std::size_t hidden = 300;
  std::size_t outputs = 0;  ///< The features, or principal components that stand for them.
};

/// A concrete selector, whose nodes anneal from mixtures of features to single ones, and a decoder with
/// two hidden layers.
class Network {
 public:
  Network(const Architecture& architecture, std::size_t batch, Random& random);

  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }
  [[nodiscard]] nn::Parameter& logits() const { return *logits_; }

  /// One step on the squared error of `targets`, summed over the outputs and divided by rows x features.
  /// The whole batch shares one draw of the selector's noise.
  void step(nn::View data, nn::View targets, std::span<const Index> rows, float temperature, Random& noise,
            nn::Optimiser& optimiser, compute::Total& loss);

  struct Choice {
    Index feature = 0;
    double probability = 0;  ///< Of the softmax without noise; near 1 once the node has settled.
  };
  /// Each node's most probable feature.
  [[nodiscard]] std::vector<Choice> choices() const;

 private:
  nn::Parameters parameters_;
  nn::Parameter* logits_;
  nn::Mlp decoder_;
  nn::OutputLayer output_;
  compute::IndexBuffer rows_;
  compute::Tensor inputs_, targets_, mixtures_, selected_, selected_delta_, hidden_, hidden_delta_;
};

}  // namespace oncoloom::cae
