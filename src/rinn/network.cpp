#include "oncoloom/rinn/network.hpp"

#include <cmath>

#include "oncoloom/compute/loss.hpp"
#include "oncoloom/nn/training.hpp"

namespace oncoloom::rinn {
namespace {

using compute::transposed;
using nn::View;

double he_sd(std::size_t fan_in) { return std::sqrt(2 / static_cast<double>(fan_in)); }

/// N(0, 2 / fan-in), which the authors' code calls Xavier. A bias takes its own length as the fan-in.
nn::Initialiser he(const Network::Start& start, std::size_t fan_in) {
  return start.random == nullptr ? nn::Initialiser() : nn::normal(*start.random, he_sd(fan_in));
}

std::size_t deep_fan_in(const Architecture& shape) {
  return shape.hidden + (shape.arch == Arch::rinn ? shape.inputs : 0);
}

nn::Weighting input_weighting(const Architecture& shape, const Network::Start& start) {
  nn::Weighting weighting{.bias = he(start, shape.hidden), .weight_penalty = {.l1 = start.l1}};
  if (start.random != nullptr) {
    weighting.weights = [&](std::size_t, std::size_t col) {
      return start.random->normal() * he_sd(col < shape.hidden ? shape.inputs : deep_fan_in(shape));
    };
  }
  return weighting;
}

nn::Weighting output_weighting(const Architecture& shape, const Network::Start& start) {
  nn::Weighting weighting{
      he(start, shape.hidden), he(start, shape.outputs), {.l1 = start.l1, .free_rows = shape.covariates}};
  if (start.baseline != nullptr) {
    weighting.bias = [&](std::size_t, std::size_t col) { return (*start.baseline)(col, 0); };
    weighting.weights = [&, draw = weighting.weights](std::size_t row, std::size_t col) {
      return row < shape.hidden ? start.output_scale * draw(row, col)
                                : (*start.baseline)(col, 1 + row - shape.hidden);
    };
  }
  return weighting;
}

}  // namespace

Network::Network(const Architecture& architecture, std::size_t batch, const Start& start)
    : shape_(architecture),
      input_(parameters_, "input", shape_.inputs, {shape_.covariates, fed_width()},
             input_weighting(shape_, start)),
      unfed_bias_(&parameters_.add("hidden.bias", {1, shape_.layers * shape_.hidden - fed_width()},
                                   he(start, shape_.hidden))),
      output_(parameters_, "output", {shape_.hidden + shape_.covariates, shape_.outputs}, batch,
              output_weighting(shape_, start)),
      rows_(batch),
      states_(batch, shape_.layers * shape_.hidden + shape_.covariates),
      slopes_(batch, shape_.layers * shape_.hidden),
      deltas_(batch, shape_.layers * shape_.hidden) {
  for (std::size_t l = 2; l <= shape_.layers; ++l) {
    hidden_.push_back(&parameters_.add("hidden." + std::to_string(l), {shape_.hidden, shape_.hidden},
                                       he(start, deep_fan_in(shape_)), {.l1 = start.l1}));
  }
  for (const nn::Parameter& parameter : parameters_.all()) {
    if (parameter.name.ends_with(".bias")) continue;
    penalised_.push_back(parameter.value.top(parameter.value.rows - parameter.penalty.free_rows));
  }
}

std::size_t Network::fed_width() const {
  return shape_.hidden * (shape_.arch == Arch::rinn ? shape_.layers : 1);
}

View Network::layer(View all, std::size_t l) const { return all.col_range(l * shape_.hidden, shape_.hidden); }

nn::Input Network::input(const Data& data) const {
  return {&data.sga, rows_, states_.top(rows_.size).col_range(slopes_.cols, shape_.covariates)};
}

View Network::feed(const Data& data, std::span<const Index> rows) {
  rows_.assign(rows);
  const View states = states_.top(rows.size());
  compute::gather_rows(data.covariates, rows_, input(data).reals);
  input_.forward(input(data), states.left(fed_width()));
  return states;
}

View Network::climb(View states) {
  compute::broadcast(unfed_bias_->value, states.col_range(fed_width(), unfed_bias_->value.cols));
  for (std::size_t l = 0; l < shape_.layers; ++l) {
    if (l > 0) {
      compute::multiply(layer(states, l - 1), hidden_[l - 1]->value, layer(states, l), nn::Write::add);
    }
    compute::activate(shape_.activation, layer(states, l), layer(slopes_.top(states.rows), l));
  }
  return states.col_range(slopes_.cols - shape_.hidden, shape_.hidden + shape_.covariates);
}

void Network::step(const Data& data, std::span<const Index> rows, nn::Optimiser& optimiser,
                   compute::Total* loss) {
  const View last = forward(data, rows);
  const View states = states_.top(rows.size());
  const View slopes = slopes_.top(rows.size());
  const View deltas = deltas_.top(rows.size());
  const float scale = 1 / static_cast<float>(rows.size() * shape_.outputs);
  output_.train(last, layer(deltas, shape_.layers - 1), optimiser, [&](View logits, std::size_t first_col) {
    compute::bernoulli_loss(logits, {&data.deg, rows_, first_col}, scale, loss);
  });
  for (std::size_t l = shape_.layers; l-- > 0;) {
    compute::apply_slopes(layer(slopes, l), layer(deltas, l));
    if (l == 0) break;
    const nn::Parameter& weights = *hidden_[l - 1];
    compute::multiply(layer(deltas, l), transposed(weights.value), layer(deltas, l - 1));
    const View gradient = parameters_.gradient(weights);
    compute::multiply(transposed(layer(states, l - 1)), layer(deltas, l), gradient);
    optimiser.update(weights, gradient);
  }
  const View of_bias = parameters_.gradient(*unfed_bias_);
  compute::sum_rows(deltas.col_range(fed_width(), of_bias.cols), of_bias);
  optimiser.update(*unfed_bias_, of_bias);
  input_.backward(input(data), deltas.left(fed_width()), optimiser);
}

double Network::cross_entropy(const Data& data, std::span<const Index> rows) {
  compute::Total total;
  nn::for_each_batch(rows, states_.rows, [&](std::span<const Index> batch, std::size_t) {
    output_.forward(forward(data, batch), [&](View logits, std::size_t first_col) {
      compute::bernoulli_loss(logits, {&data.deg, rows_, first_col}, 1, &total);
    });
  });
  return total.take() / static_cast<double>(rows.size() * shape_.outputs);
}

Matrix<float> Network::logits(const Data& data, std::span<const Index> rows) {
  const compute::FlushDenormals flush;
  Matrix<float> all(rows.size(), shape_.outputs);
  nn::for_each_batch(rows, states_.rows, [&](std::span<const Index> batch, std::size_t first_row) {
    output_.forward(forward(data, batch), [&](View logits, std::size_t first_col) {
      const Matrix<float> tile = compute::download(logits);
      for (std::size_t i = 0; i < tile.rows(); ++i) {
        std::ranges::copy(tile.row(i), &all(first_row + i, first_col));
      }
    });
  });
  return all;
}

Matrix<float> Network::drives(const Data& data, std::span<const Index> rows) {
  return compute::download(feed(data, rows).left(fed_width()));
}

Matrix<float> Network::last_layer(const Matrix<float>& drives) {
  Matrix<float> all(drives.rows(), shape_.hidden);
  for (std::size_t first = 0; first < drives.rows(); first += states_.rows) {
    const View states = states_.top(std::min(states_.rows, drives.rows() - first));
    compute::upload(drives.flat().subspan(first * fed_width(), states.rows * fed_width()),
                    states.left(fed_width()));
    std::ranges::copy(compute::download(climb(states).left(shape_.hidden)).flat(), &all(first, 0));
  }
  return all;
}

double Network::sum_abs_w() const {
  compute::Total total;
  for (const View weights : penalised_) compute::add_absolute_sum(weights, total);
  return total.take();
}

void Network::zero_weights_below(float threshold) {
  for (const View weights : penalised_) compute::descend(weights, 0, 1, threshold, weights);
}

}  // namespace oncoloom::rinn
