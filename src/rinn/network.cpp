#include "oncoloom/rinn/network.hpp"

#include <cmath>

#include "oncoloom/compute/loss.hpp"
#include "oncoloom/nn/training.hpp"

namespace oncoloom::rinn {
namespace {

using compute::Part;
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
    hidden_.emplace_back(parameters_,
                         parameters_.add("hidden." + std::to_string(l), {shape_.hidden, shape_.hidden},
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

compute::Split Network::by_rows(std::size_t rows) const {
  // Every part reads all the weights, so wider layers need more rows in a part.
  return {rows,
          slopes_.cols * (shape_.hidden + 2 * nn::activation_cost),
          {.least = std::max<std::size_t>(20, shape_.hidden / 5), .step = 8}};
}

void Network::feed(const Data& data, std::span<const Index> rows) {
  rows_.assign(rows);
  compute::gather_rows(data.covariates, rows_, input(data).reals);
  input_.forward(input(data), states_.top(rows.size()).left(fed_width()));
}

void Network::climb(Part rows) {
  const View states = rows.rows(states_);
  const View slopes = rows.rows(slopes_);
  compute::broadcast(unfed_bias_->value, states.col_range(fed_width(), unfed_bias_->value.cols));
  compute::activate(shape_.activation, layer(states, 0), layer(slopes, 0));
  for (std::size_t l = 1; l < shape_.layers; ++l) {
    hidden_[l - 1].forward(layer(states, l - 1), layer(states, l), layer(states, l),
                           {shape_.activation, layer(slopes, l)});
  }
}

View Network::summit(std::size_t rows) const {
  return states_.top(rows).col_range(slopes_.cols - shape_.hidden, shape_.hidden + shape_.covariates);
}

View Network::forward(const Data& data, std::span<const Index> rows) {
  feed(data, rows);
  by_rows(rows.size()).run([&](Part part) { climb(part); });
  return summit(rows.size());
}

void Network::descend(nn::Optimiser& optimiser) {
  const View states = states_.top(rows_.size);
  const View deltas = deltas_.top(rows_.size);
  const auto learn = [&](std::size_t l, View input_delta) {
    hidden_[l - 1].backward(layer(states, l - 1), layer(deltas, l), input_delta, nn::Write::replace,
                            optimiser);
  };
  // Threads that share the rows also share the weights, which must then wait for all the deltas.
  const compute::Split split = by_rows(rows_.size);
  const bool shared = split.parts() > 1;
  split.run([&](Part part) {
    const View own = part.rows(deltas);
    for (std::size_t l = shape_.layers; l-- > 0;) {
      compute::apply_slopes(layer(part.rows(slopes_), l), layer(own, l));
      if (l == 0) break;
      if (shared) {
        compute::multiply(layer(own, l), transposed(hidden_[l - 1].weights().value), layer(own, l - 1));
      } else {
        learn(l, layer(own, l - 1));
      }
    }
  });
  if (!shared) return;
  compute::Split(hidden_.size(), shape_.hidden * shape_.hidden * (rows_.size + nn::update_cost))
      .run([&](Part part) {
        for (std::size_t l = part.first; l < part.first + part.count; ++l) learn(l + 1, View());
      });
}

void Network::step(const Data& data, std::span<const Index> rows, nn::Optimiser& optimiser,
                   compute::Total* loss) {
  const View deltas = deltas_.top(rows.size());
  const float scale = 1 / static_cast<float>(rows.size() * shape_.outputs);
  output_.train(forward(data, rows), layer(deltas, shape_.layers - 1), optimiser, loss,
                [&](View logits, std::size_t first_col, compute::Total* own) {
                  compute::bernoulli_loss(logits, {&data.deg, rows_, first_col}, scale, own);
                });
  descend(optimiser);
  const View of_bias = parameters_.gradient(*unfed_bias_);
  compute::sum_rows(deltas.col_range(fed_width(), of_bias.cols), of_bias);
  optimiser.update(*unfed_bias_, of_bias);
  input_.backward(input(data), deltas.left(fed_width()), optimiser);
}

double Network::cross_entropy(const Data& data, std::span<const Index> rows) {
  compute::Total total;
  nn::for_each_batch(rows, states_.rows, [&](std::span<const Index> batch, std::size_t) {
    output_.forward(forward(data, batch), &total,
                    [&](View logits, std::size_t first_col, compute::Total* own) {
                      compute::bernoulli_loss(logits, {&data.deg, rows_, first_col}, 1, own);
                    });
  });
  return total.take() / static_cast<double>(rows.size() * shape_.outputs);
}

Matrix<float> Network::logits(const Data& data, std::span<const Index> rows) {
  const compute::FlushDenormals flush;
  Matrix<float> all(rows.size(), shape_.outputs);
  nn::for_each_batch(rows, states_.rows, [&](std::span<const Index> batch, std::size_t first_row) {
    output_.forward(forward(data, batch), nullptr, [&](View logits, std::size_t first_col, compute::Total*) {
      const Matrix<float> tile = compute::download(logits);
      for (std::size_t i = 0; i < tile.rows(); ++i) {
        std::ranges::copy(tile.row(i), &all(first_row + i, first_col));
      }
    });
  });
  return all;
}

Matrix<float> Network::drives(const Data& data, std::span<const Index> rows) {
  feed(data, rows);
  return compute::download(states_.top(rows.size()).left(fed_width()));
}

Matrix<float> Network::last_layer(const Matrix<float>& drives) {
  Matrix<float> all(drives.rows(), shape_.hidden);
  for (std::size_t first = 0; first < drives.rows(); first += states_.rows) {
    const View states = states_.top(std::min(states_.rows, drives.rows() - first));
    compute::upload(drives.flat().subspan(first * fed_width(), states.rows * fed_width()),
                    states.left(fed_width()));
    climb({.count = states.rows});
    std::ranges::copy(compute::download(summit(states.rows).left(shape_.hidden)).flat(), &all(first, 0));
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
