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
  /// False gives a plain autoencoder, whose nodes are any weighted sums of the features.
  bool concrete = true;
};

/// Samples as a network sees them.
struct Examples {
  nn::View inputs;
  nn::View targets;  ///< Empty if the inputs are to be rebuilt.
  nn::View offsets;  ///< A row to add to every input, or empty.
};

/// A concrete selector, whose nodes anneal from mixtures of features to single ones, and a decoder with
/// two hidden layers. A loss is the squared error, summed over the outputs and divided by rows x features.
class Network {
 public:
  Network(const Architecture& architecture, std::size_t batch, Random& random);

  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }
  /// Nodes x the features that are still in the running.
  [[nodiscard]] nn::Parameter& logits() const { return *logits_; }

  /// The whole batch shares one draw of the selector's noise.
  void step(const Examples& examples, std::span<const Index> rows, float temperature, Random& noise,
            nn::Optimiser& optimiser, compute::Total& loss);

  /// The loss from the given feature for each node, without noise or dropout.
  [[nodiscard]] double loss(const Examples& examples, const Indices& features);

  struct Choices {
    Indices features;                   ///< Each node's most probable.
    std::vector<double> probabilities;  ///< Of those, without noise; near 1 once a node has settled.
    Indices contenders;  ///< The features whose logit is within the margin of some node's best.
  };
  [[nodiscard]] Choices choices(double margin);

  /// Takes all other features out of the running, so that steps cost less. An optimiser must not be reused
  /// afterwards, since what it knows of the logits is by position.
  void narrow(const Indices& contenders);

 private:
  /// Leaves the batch's `columns` in `picked`, or, if that is empty, all in inputs_. Returns its targets.
  nn::View load(const Examples& examples, std::span<const Index> rows, compute::IndexView columns,
                nn::View picked);

  bool concrete_;
  nn::Parameters parameters_;
  nn::Parameter* logits_;
  nn::Mlp decoder_;
  nn::OutputLayer output_;
  Indices running_;
  compute::IndexBuffer rows_, columns_;
  compute::Tensor ones_, inputs_, narrowed_, targets_, mixtures_;
  compute::Tensor selected_, selected_delta_, hidden_, hidden_delta_;
};

}  // namespace oncoloom::cae
