#pragma once

#include <string>
#include <vector>

#include "oncoloom/compute/activation.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/nn/optimiser.hpp"
#include "oncoloom/nn/parameters.hpp"

/// Layers with hand-written backward passes. Views are batch rows x units, and weights inputs x outputs.
/// A `delta` is the loss's gradient with respect to the value it is named after.
namespace oncoloom::nn {

using compute::View;
using compute::Write;

/// How a layer's parameters start, and what they cost.
struct Weighting {
  Initialiser weights;
  Initialiser bias;
  Penalty weight_penalty;
  Penalty bias_penalty;
};

/// out = input weights + bias. Its parameters are `name`.weights and `name`.bias.
class Linear {
 public:
  Linear(Parameters& parameters, const std::string& name, Shape shape, const Weighting& weighting)
      : Linear(parameters, name, shape, 0, shape.cols, weighting) {}
  /// The columns from `first_col` of a layer with `all_cols` outputs.
  Linear(Parameters& parameters, const std::string& name, Shape shape, std::size_t first_col,
         std::size_t all_cols, const Weighting& weighting);

  [[nodiscard]] const Parameter& weights() const { return *weights_; }

  void forward(View input, View out) const;
  /// `input_delta` may have fewer columns than `input`, or none, where the rest are data.
  void backward(View input, View out_delta, View input_delta, Write write, Optimiser& optimiser) const;

 private:
  const Parameters* parameters_;
  const Parameter* weights_;
  const Parameter* bias_;
};

/// A batch of a network's input: rows of a 0/1 matrix, and real-valued columns beside them.
struct Input {
  const compute::SparseRows* bits = nullptr;
  compute::IndexView rows;
  View reals;  ///< Already gathered: one row for each of `rows`.
};

/// A Linear layer on an Input, whose ones select rows of `name`.bits. That takes as many additions as
/// there are ones, where a product would take one for every cell.
class InputLayer {
 public:
  InputLayer(Parameters& parameters, const std::string& name, std::size_t bits, Shape reals,
             const Weighting& weighting);

  void forward(const Input& input, View out) const;
  void backward(const Input& input, View out_delta, Optimiser& optimiser) const;

 private:
  const Parameters* parameters_;
  const Parameter* bits_;
  Linear reals_;
};

/// A last Linear layer with thousands of outputs. Each tile of outputs goes through the forward pass,
/// the loss, the backward pass and the optimiser while it is in the cache.
class OutputLayer {
 public:
  OutputLayer(Parameters& parameters, const std::string& name, Shape shape, std::size_t batch,
              const Weighting& weighting);

  /// Calls use(outputs, first_col) for each tile.
  template <class Use>
  void forward(View input, Use use) const {
    for (const Linear& tile : tiles_) use(outputs_of(tile, input), tile.weights().first_col);
  }

  /// loss(outputs, first_col) must overwrite the outputs with their delta.
  template <class Loss>
  void train(View input, View input_delta, Optimiser& optimiser, Loss loss) const {
    for (const Linear& tile : tiles_) {
      const View outputs = outputs_of(tile, input);
      loss(outputs, tile.weights().first_col);
      backward(tile, input, outputs, input_delta, optimiser);
    }
  }

 private:
  [[nodiscard]] View outputs_of(const Linear& tile, View input) const;
  void backward(const Linear& tile, View input, View out_delta, View input_delta, Optimiser& optimiser) const;

  std::vector<Linear> tiles_;
  compute::Tensor outputs_;
  compute::Tensor turned_delta_;  ///< inputs x batch; empty unless that way round is faster.
};

struct MlpOptions {
  compute::Activation activation = compute::Activation::relu;
  bool activate_last = false;
  float dropout = 0;
  std::size_t batch = 0;  ///< The most rows that it will be given.
  std::function<Weighting(Shape)> weighting;
};

/// Linear layers `name`.0, `name`.1, ... with an activation between them.
class Mlp {
 public:
  /// `widths` runs from the input to the output.
  Mlp(Parameters& parameters, const std::string& name, const std::vector<std::size_t>& widths,
      const MlpOptions& options);

  /// Dropout applies only when `noise` is given.
  void forward(View input, View out, Random* noise = nullptr) const;
  /// Follows forward() on the same input. Overwrites `out_delta`.
  void backward(View input, View out_delta, View input_delta, Write write, Optimiser& optimiser) const;

 private:
  struct Layer {
    Linear linear;
    compute::Tensor out;     ///< Empty in the last layer, which writes to the caller's.
    compute::Tensor delta;   ///< Likewise.
    compute::Tensor slopes;  ///< Empty without an activation.
  };

  compute::Activation activation_;
  float dropout_;
  std::vector<Layer> layers_;
};

}  // namespace oncoloom::nn
