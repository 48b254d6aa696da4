#pragma once

#include <string>
#include <vector>

#include "oncoloom/compute/activation.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/split.hpp"
#include "oncoloom/nn/optimiser.hpp"
#include "oncoloom/nn/parameters.hpp"

/// Layers with hand-written backward passes. Views are batch rows x units, and weights inputs x outputs.
/// A `delta` is the loss's gradient with respect to the value it is named after.
/// A layer that is large enough shares its work among idle threads.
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

/// What the other work on one value costs, in the multiply-adds that a compute::Split counts.
inline constexpr std::size_t activation_cost = 32;
inline constexpr std::size_t update_cost = 32;

/// What follows a product. Without `slopes`, nothing does.
struct Activating {
  compute::Activation activation = compute::Activation::identity;
  View slopes;
  compute::Dropout dropout;
};

/// A product with one matrix of weights.
class Dense {
 public:
  Dense(const Parameters& parameters, const Parameter& weights)
      : parameters_(&parameters), weights_(&weights) {}

  [[nodiscard]] const Parameter& weights() const { return *weights_; }

  /// out = then(input weights + addend), where `addend` is one row, or `out`.
  void forward(View input, View addend, View out, const Activating& then = {}) const;
  /// `input_delta` may have fewer columns than `input`, or none, where the rest are data. It may be kept
  /// transposed.
  void backward(View input, View out_delta, compute::Factor input_delta, Write write,
                Optimiser& optimiser) const;

 private:
  const Parameters* parameters_;
  const Parameter* weights_;
};

/// out = input weights + bias. Its parameters are `name`.weights and `name`.bias.
class Linear {
 public:
  Linear(Parameters& parameters, const std::string& name, Shape shape, const Weighting& weighting)
      : Linear(parameters, name, shape, 0, shape.cols, weighting) {}
  /// The columns from `first_col` of a layer with `all_cols` outputs.
  Linear(Parameters& parameters, const std::string& name, Shape shape, std::size_t first_col,
         std::size_t all_cols, const Weighting& weighting);

  [[nodiscard]] const Parameter& weights() const { return dense_.weights(); }
  [[nodiscard]] const Parameter& bias() const { return *bias_; }

  void forward(View input, View out, const Activating& then = {}) const;
  /// As Dense's.
  void backward(View input, View out_delta, compute::Factor input_delta, Write write,
                Optimiser& optimiser) const;

 private:
  const Parameters* parameters_;
  Dense dense_;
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

  void forward(const Input& input, View out, const Activating& then = {}) const;
  void backward(const Input& input, View out_delta, Optimiser& optimiser) const;

 private:
  /// Calls use(piece of bits_, its columns).
  template <class Use>
  void for_each_piece(const Input& input, const Use& use) const;

  const Parameters* parameters_;
  std::vector<const Parameter*> bits_;  ///< In runs of columns, each of which stays in one thread's cache.
  Linear reals_;
};

/// A last Linear layer with thousands of outputs. Each tile of outputs goes through the forward pass,
/// the loss, the backward pass and the optimiser while it is in the cache.
class OutputLayer {
 public:
  OutputLayer(Parameters& parameters, const std::string& name, Shape shape, std::size_t batch,
              const Weighting& weighting);

  /// Gets a tile of outputs, and a total of its own to add to, or null. Threads may call it together.
  using Use = std::function<void(View outputs, std::size_t first_col, compute::Total* total)>;

  /// Calls `use` for each tile. What it adds up goes to `total`, unless that is null.
  template <class Function>
  void forward(View input, compute::Total* total, const Function& use) {
    pass(input, {}, nullptr, total, std::cref(use));
  }

  /// The same, where `loss` overwrites the outputs with their delta.
  template <class Function>
  void train(View input, View input_delta, Optimiser& optimiser, compute::Total* total,
             const Function& loss) {
    pass(input, input_delta, &optimiser, total, std::cref(loss));
  }

 private:
  /// What a run of tiles adds up. The runs' sums are added in order, whichever threads made them.
  struct Sums {
    compute::Tensor delta;  ///< The input's.
    compute::Total total;
  };

  void pass(View input, View input_delta, Optimiser* optimiser, compute::Total* total, const Use& use);
  [[nodiscard]] View delta_of(const Sums& sums, View input_delta) const;

  std::vector<Linear> tiles_;
  compute::Split runs_;
  bool turned_;  ///< The sums' deltas are inputs x batch, where that way round is faster.
  std::vector<Sums> sums_;
  compute::Scratch outputs_;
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
