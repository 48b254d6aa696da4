#include "oncoloom/nn/layers.hpp"

#include <algorithm>

namespace oncoloom::nn {

using compute::Tensor;
using compute::transposed;

Linear::Linear(Parameters& parameters, const std::string& name, Shape shape, std::size_t first_col,
               std::size_t all_cols, const Weighting& weighting)
    : parameters_(&parameters),
      weights_(&parameters.add_piece(name + ".weights", shape, first_col, all_cols, weighting.weights,
                                     weighting.weight_penalty)),
      bias_(&parameters.add_piece(name + ".bias", {1, shape.cols}, first_col, all_cols, weighting.bias,
                                  weighting.bias_penalty)) {}

void Linear::forward(View input, View out) const {
  compute::broadcast(bias_->value, out);
  compute::multiply(input, weights_->value, out, Write::add);
}

void Linear::backward(View input, View out_delta, View input_delta, Write write, Optimiser& optimiser) const {
  compute::multiply(out_delta, transposed(weights_->value.top(input_delta.cols)), input_delta, write);
  const View of_weights = parameters_->gradient(*weights_);
  compute::multiply(transposed(input), out_delta, of_weights);
  optimiser.update(*weights_, of_weights);
  const View of_bias = parameters_->gradient(*bias_);
  compute::sum_rows(out_delta, of_bias);
  optimiser.update(*bias_, of_bias);
}

InputLayer::InputLayer(Parameters& parameters, const std::string& name, std::size_t bits, Shape reals,
                       const Weighting& weighting)
    : parameters_(&parameters),
      bits_(&parameters.add(name + ".bits", {bits, reals.cols}, weighting.weights, weighting.weight_penalty)),
      reals_(parameters, name, reals, weighting) {}

void InputLayer::forward(const Input& input, View out) const {
  reals_.forward(input.reals, out);
  compute::add_sparse_product(*input.bits, input.rows, bits_->value, out);
}

void InputLayer::backward(const Input& input, View out_delta, Optimiser& optimiser) const {
  reals_.backward(input.reals, out_delta, {}, Write::replace, optimiser);
  const View gradient = parameters_->gradient(*bits_);
  compute::sparse_gradient(*input.bits, input.rows, out_delta, gradient);
  optimiser.update(*bits_, gradient);
}

OutputLayer::OutputLayer(Parameters& parameters, const std::string& name, Shape shape, std::size_t batch,
                         const Weighting& weighting) {
  // A tile's outputs, weights, gradient and two moments should fit half a megabyte of cache. Its width
  // is a multiple of the 48 columns that oneDNN's widest kernel takes at once.
  constexpr std::size_t cache_floats = 1 << 17;
  constexpr std::size_t step = 48;
  const std::size_t width = step * std::max<std::size_t>(2, cache_floats / (batch + 4 * shape.rows) / step);
  for (std::size_t first = 0; first < shape.cols; first += width) {
    tiles_.emplace_back(parameters, name, Shape{shape.rows, std::min(width, shape.cols - first)}, first,
                        shape.cols, weighting);
  }
  outputs_ = Tensor(batch, std::min(width, shape.cols));
  // That kernel is slow on a ragged number of columns, so a batch that fits it takes the columns' side.
  if (batch >= step / 3 && batch <= step && batch < shape.rows) turned_delta_ = Tensor(shape.rows, batch);
}

void OutputLayer::backward(const Linear& tile, View input, View out_delta, View input_delta,
                           Optimiser& optimiser) const {
  const Write write = &tile == &tiles_.front() ? Write::replace : Write::add;
  if (turned_delta_.empty()) {
    tile.backward(input, out_delta, input_delta, write, optimiser);
    return;
  }
  const View turned = turned_delta_.top(input_delta.cols).left(input.rows);
  compute::multiply(tile.weights().value.top(turned.rows), transposed(out_delta), turned, write);
  tile.backward(input, out_delta, {}, write, optimiser);
  if (&tile == &tiles_.back()) compute::transpose(turned, input_delta);
}

View OutputLayer::outputs_of(const Linear& tile, View input) const {
  const View outputs = outputs_.top(input.rows).left(tile.weights().value.cols);
  tile.forward(input, outputs);
  return outputs;
}

Mlp::Mlp(Parameters& parameters, const std::string& name, const std::vector<std::size_t>& widths,
         const MlpOptions& options)
    : activation_(options.activation), dropout_(options.dropout) {
  for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
    const Shape shape{widths[i], widths[i + 1]};
    const bool inner = i + 2 < widths.size();
    const auto buffer = [&](bool needed) { return needed ? Tensor(options.batch, shape.cols) : Tensor(); };
    layers_.push_back({Linear(parameters, name + "." + std::to_string(i), shape, options.weighting(shape)),
                       buffer(inner), buffer(inner), buffer(inner || options.activate_last)});
  }
}

void Mlp::forward(View input, View out, Random* noise) const {
  for (const Layer& layer : layers_) {
    const View next = layer.out.empty() ? out : layer.out.top(input.rows);
    layer.linear.forward(input, next);
    if (!layer.slopes.empty()) {
      compute::activate(activation_, next, layer.slopes,
                        noise == nullptr ? compute::Dropout{} : compute::Dropout{dropout_, noise->next()});
    }
    input = next;
  }
}

void Mlp::backward(View input, View out_delta, View input_delta, Write write, Optimiser& optimiser) const {
  for (std::size_t i = layers_.size(); i-- > 0;) {
    const Layer& layer = layers_[i];
    if (!layer.slopes.empty()) compute::apply_slopes(layer.slopes, out_delta);
    if (i == 0) {
      layer.linear.backward(input, out_delta, input_delta, write, optimiser);
    } else {
      const View below = layers_[i - 1].delta.top(input.rows);
      layer.linear.backward(layers_[i - 1].out.top(input.rows), out_delta, below, Write::replace, optimiser);
      out_delta = below;
    }
  }
}

}  // namespace oncoloom::nn
