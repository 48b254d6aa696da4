#pragma once

#include <functional>
#include <span>
#include <vector>

#include "oncoloom/nn/layers.hpp"

namespace oncoloom::rinn {

/// A RINN feeds the alterations to every hidden layer, a DNN only to the first.
enum class Arch : unsigned char { rinn, dnn };

struct Architecture {
  std::size_t inputs = 0;
  std::size_t covariates = 0;  ///< Fed beside the inputs, and as unpenalised offsets to the outputs.
  std::size_t outputs = 0;
  std::size_t layers = 0;
  std::size_t hidden = 0;
  Arch arch = Arch::rinn;
  compute::Activation activation = compute::Activation::softplus;
};

/// Samples as the network reads them.
struct Data {
  compute::SparseRows sga;
  compute::PackedRows deg;  ///< Not needed for prediction.
  compute::Tensor covariates;
};

/// h1 = f(x U1 + b1), hl = f(h(l-1) Vl + x Ul + bl), logits = hL W + c.
///
/// "input.bits" is [U1 ... UL] side by side, so an alteration's row is its signature. "hidden.2" and on
/// are the Vl, and "output.weights" is W above the covariates' offsets.
class Network {
 public:
  struct Start {
    Random* random = nullptr;  ///< Null leaves the weights zero, to be loaded.
    float l1 = 0;
    /// outputs x (1 + covariates): each output's bias and offsets. Null draws the bias, as published.
    const Matrix<double>* baseline = nullptr;
    double output_scale = 1;  ///< With a baseline: multiplies the first W.
  };

  Network(const Architecture& architecture, std::size_t batch, const Start& start);

  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }

  /// One step on the mean cross-entropy over `rows` and outputs, which it adds to `loss` unless that is null.
  void step(const Data& data, std::span<const Index> rows, nn::Optimiser& optimiser, compute::Total* loss);
  /// The same mean, for any number of rows.
  [[nodiscard]] double cross_entropy(const Data& data, std::span<const Index> rows);
  /// rows x outputs.
  [[nodiscard]] Matrix<float> logits(const Data& data, std::span<const Index> rows);
  /// x [U1 ... UL] + b: what the input adds to each layer that it feeds, for at most a batch of rows.
  [[nodiscard]] Matrix<float> drives(const Data& data, std::span<const Index> rows);
  /// The last hidden layer, for any number of such drives.
  [[nodiscard]] Matrix<float> last_layer(const Matrix<float>& drives);
  /// The sum of |w| that the penalty covers: no biases and no offsets.
  [[nodiscard]] double sum_abs_w() const;
  /// Of those weights.
  void zero_weights_below(float threshold);

 private:
  [[nodiscard]] std::size_t fed_width() const;
  [[nodiscard]] nn::View layer(nn::View all, std::size_t l) const;
  /// Shares a batch among threads by rows, unless the layers are so wide that each shares its own work.
  [[nodiscard]] compute::Split by_rows(std::size_t rows) const;
  /// Leaves the rows' drives in states_.
  void feed(const Data& data, std::span<const Index> rows);
  /// Turns some of those into the hidden layers.
  void climb(compute::Part rows);
  /// The output layer's input.
  [[nodiscard]] nn::View summit(std::size_t rows) const;
  nn::View forward(const Data& data, std::span<const Index> rows);
  /// The hidden layers' backward pass, from the last one's delta.
  void descend(nn::Optimiser& optimiser);
  [[nodiscard]] nn::Input input(const Data& data) const;

  Architecture shape_;
  nn::Parameters parameters_;
  nn::InputLayer input_;
  const nn::Parameter* unfed_bias_;  ///< Of the layers that the input does not reach.
  std::vector<nn::Dense> hidden_;
  nn::OutputLayer output_;
  compute::IndexBuffer rows_;
  compute::Tensor states_;  ///< batch x (all hidden layers side by side, then the covariates)
  compute::Tensor slopes_;
  compute::Tensor deltas_;
  std::vector<nn::View> penalised_;
};

}  // namespace oncoloom::rinn
