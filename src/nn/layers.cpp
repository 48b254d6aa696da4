#include "oncoloom/nn/layers.hpp"

#include <algorithm>

namespace oncoloom::nn {

using compute::Part;
using compute::Split;
using compute::Tensor;
using compute::transposed;

namespace {

constexpr std::size_t cache_floats = 1 << 17;  ///< Half a megabyte.
constexpr std::size_t vector_cols = 16;
/// A product is at its best on multiples of this many columns.
constexpr std::size_t panel_cols = 48;
/// Threads that share a layer each read all of its input or delta, which pays only from this width each.
constexpr compute::Cuts wide_parts{.least = 160, .step = vector_cols};

/// A tile's outputs, weights, gradient and two moments should fit the cache.
std::size_t tile_width(Shape shape, std::size_t batch) {
  return panel_cols * std::max<std::size_t>(2, cache_floats / (batch + 4 * shape.rows) / panel_cols);
}

Split runs_of_tiles(Shape shape, std::size_t batch) {
  const std::size_t width = tile_width(shape, batch);
  // Each run has its own sum of the input's delta, which takes a few hundred columns to repay.
  return {(shape.cols + width - 1) / width,
          width * shape.rows * (3 * batch + update_cost),
          {.least = 8 * panel_cols / width}};
}

/// The first values are drawn for the whole matrix, so they do not depend on the pieces.
std::vector<const Parameter*> add_in_pieces(Parameters& parameters, const std::string& name, Shape shape,
                                            const Weighting& weighting) {
  Matrix<float> drawn(weighting.weights ? shape.rows : 0, shape.cols);
  for (std::size_t i = 0; i < drawn.rows(); ++i) {
    for (std::size_t j = 0; j < shape.cols; ++j) drawn(i, j) = static_cast<float>(weighting.weights(i, j));
  }
  const Initialiser first_values = weighting.weights ? Initialiser(std::cref(drawn)) : Initialiser();
  const Split runs(shape.cols, shape.rows * 4 * update_cost, {.least = 2 * panel_cols, .step = vector_cols});
  std::vector<const Parameter*> pieces;
  for (std::size_t i = 0; i < runs.parts(); ++i) {
    pieces.push_back(&parameters.add_piece(name, {shape.rows, runs.part(i).count}, runs.part(i).first,
                                           shape.cols, first_values, weighting.weight_penalty));
  }
  return pieces;
}

}  // namespace

void Dense::forward(View input, View addend, View out, const Activating& then) const {
  const std::size_t cost =
      input.cols * (input.rows + 8) + (then.slopes.empty() ? 0 : input.rows * activation_cost);
  Split(out.cols, cost, wide_parts).run([&](Part part) {
    compute::multiply_add(input, part.cols(weights_->value), part.cols(addend), part.cols(out));
    if (then.slopes.empty()) return;
    compute::activate(then.activation, part.cols(out), part.cols(then.slopes),
                      {then.dropout.rate, then.dropout.key, out.cols, part.first});
  });
}

// A part of the weights' rows has columns of the input and of its delta to itself, so parts share nothing.
void Dense::backward(View input, View out_delta, compute::Factor input_delta, Write write,
                     Optimiser& optimiser) const {
  const View delta = input_delta.view;
  const bool turned = input_delta.transpose;
  const std::size_t wanted = turned ? delta.rows : delta.cols;
  const std::size_t cost = out_delta.cols * (input.rows * (wanted > 0 ? 2 : 1) + update_cost);
  // So many rows of the weights, the gradient and two moments fit the cache together.
  const std::size_t strip_rows =
      vector_cols * (1 + cache_floats / 4 / vector_cols / std::max<std::size_t>(out_delta.cols, 1));
  Split(input.cols, cost, wide_parts).run([&](Part part) {
    const auto strip_from = [&](std::size_t first) {
      return Part{.first = first, .count = std::min(strip_rows, part.first + part.count - first)};
    };
    optimiser.expect(*weights_, strip_from(part.first));
    if (part.first < wanted) {
      const Part own{.first = part.first, .count = std::min(part.count, wanted - part.first)};
      if (turned) {
        compute::multiply(own.rows(weights_->value), transposed(out_delta), own.rows(delta), write);
      } else {
        compute::multiply(out_delta, transposed(own.rows(weights_->value)), own.cols(delta), write);
      }
    }
    for (Part strip = strip_from(part.first);; optimiser.expect(*weights_, strip)) {
      const View gradient = parameters_->gradient(*weights_, strip.count);
      compute::multiply(transposed(strip.cols(input)), out_delta, gradient);
      optimiser.update_rows(*weights_, gradient, strip.first);
      strip = strip_from(strip.first + strip.count);
      if (strip.count == 0) break;
    }
  });
}

Linear::Linear(Parameters& parameters, const std::string& name, Shape shape, std::size_t first_col,
               std::size_t all_cols, const Weighting& weighting)
    : parameters_(&parameters),
      dense_(parameters, parameters.add_piece(name + ".weights", shape, first_col, all_cols,
                                              weighting.weights, weighting.weight_penalty)),
      bias_(&parameters.add_piece(name + ".bias", {1, shape.cols}, first_col, all_cols, weighting.bias,
                                  weighting.bias_penalty)) {}

void Linear::forward(View input, View out, const Activating& then) const {
  dense_.forward(input, bias_->value, out, then);
}

void Linear::backward(View input, View out_delta, compute::Factor input_delta, Write write,
                      Optimiser& optimiser) const {
  dense_.backward(input, out_delta, input_delta, write, optimiser);
  const View of_bias = parameters_->gradient(*bias_);
  compute::sum_rows(out_delta, of_bias);
  optimiser.update(*bias_, of_bias);
}

InputLayer::InputLayer(Parameters& parameters, const std::string& name, std::size_t bits, Shape reals,
                       const Weighting& weighting)
    : parameters_(&parameters),
      bits_(add_in_pieces(parameters, name + ".bits", {bits, reals.cols}, weighting)),
      reals_(parameters, name, reals, weighting) {}

template <class Use>
void InputLayer::for_each_piece(const Input& input, const Use& use) const {
  const View first = bits_.front()->value;
  const std::size_t for_ones = 8 * input.rows.size * input.bits->columns.size / input.bits->starts.size;
  Split(bits_.size(), first.cols * (first.rows * update_cost + for_ones)).run([&](Part run) {
    for (const Parameter* piece : std::span(bits_).subspan(run.first, run.count)) {
      use(*piece, Part{.first = piece->first_col, .count = piece->value.cols});
    }
  });
}

void InputLayer::forward(const Input& input, View out, const Activating& then) const {
  for_each_piece(input, [&](const Parameter& piece, Part own) {
    compute::multiply_add(input.reals, own.cols(reals_.weights().value), own.cols(reals_.bias().value),
                          own.cols(out));
    compute::add_sparse_product(*input.bits, input.rows, piece.value, own.cols(out));
    if (!then.slopes.empty()) compute::activate(then.activation, own.cols(out), own.cols(then.slopes));
  });
}

void InputLayer::backward(const Input& input, View out_delta, Optimiser& optimiser) const {
  reals_.backward(input.reals, out_delta, View(), Write::replace, optimiser);
  for_each_piece(input, [&](const Parameter& piece, Part own) {
    // Strips of the gradient stay in the cache, but each must search every row for its own ones.
    Split(piece.value.rows, own.count * update_cost, {.least = 512}).run([&](Part strip) {
      const View gradient = parameters_->gradient(piece, strip.count);
      compute::sparse_gradient(*input.bits, input.rows, own.cols(out_delta), gradient, strip.first);
      optimiser.update_rows(piece, gradient, strip.first);
    });
  });
}

OutputLayer::OutputLayer(Parameters& parameters, const std::string& name, Shape shape, std::size_t batch,
                         const Weighting& weighting)
    : runs_(runs_of_tiles(shape, batch)),
      // A product copies a transposed second factor, so that had better be the smaller one.
      turned_(batch >= vector_cols && batch < shape.rows),
      sums_(runs_.parts()) {
  const std::size_t width = tile_width(shape, batch);
  for (std::size_t first = 0; first < shape.cols; first += width) {
    tiles_.emplace_back(parameters, name, Shape{shape.rows, std::min(width, shape.cols - first)}, first,
                        shape.cols, weighting);
  }
  for (Sums& sums : sums_) sums.delta = turned_ ? Tensor(shape.rows, batch) : Tensor(batch, shape.rows);
}

View OutputLayer::delta_of(const Sums& sums, View input_delta) const {
  return turned_ ? sums.delta.top(input_delta.cols).left(input_delta.rows)
                 : sums.delta.top(input_delta.rows).left(input_delta.cols);
}

void OutputLayer::pass(View input, View input_delta, Optimiser* optimiser, compute::Total* total,
                       const Use& use) {
  runs_.run([&](Part run) {
    Sums& sums = sums_[run.index];
    const View delta = delta_of(sums, input_delta);
    Write write = Write::replace;
    for (const Linear& tile : std::span(tiles_).subspan(run.first, run.count)) {
      const Parameter& weights = tile.weights();
      const View outputs = outputs_.take(input.rows, weights.value.cols);
      if (&tile != &tiles_.back()) compute::prefetch((&tile + 1)->weights().value);
      tile.forward(input, outputs);
      use(outputs, weights.first_col, total != nullptr ? &sums.total : nullptr);
      if (optimiser == nullptr) continue;
      tile.backward(input, outputs, {delta, turned_}, write, *optimiser);
      write = Write::add;
    }
  });
  if (total != nullptr) {
    for (Sums& sums : sums_) compute::move_total(sums.total, *total);
  }
  const View delta = delta_of(sums_.front(), input_delta);
  for (const Sums& sums : std::span(sums_).subspan(1)) compute::add(delta_of(sums, input_delta), delta);
  (turned_ ? compute::transpose : compute::copy)(delta, input_delta);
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
    const bool drops = noise != nullptr && !layer.slopes.empty();
    layer.linear.forward(
        input, next,
        {activation_, layer.slopes, drops ? compute::Dropout{dropout_, noise->next()} : compute::Dropout{}});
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
