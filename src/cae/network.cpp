#include "oncoloom/cae/network.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/loss.hpp"
#include "oncoloom/compute/sampling.hpp"

namespace oncoloom::cae {
namespace {

using compute::transposed;
using nn::View;

constexpr float dropout = 0.1F;

nn::Weighting glorot_uniform(Random& random, nn::Shape shape) {
  return {.weights = nn::uniform(random, std::sqrt(6 / static_cast<double>(shape.rows + shape.cols)))};
}

/// Keras's: cut at two sigma, and widened to make up for that.
nn::Initialiser glorot_normal(Random& random, nn::Shape shape) {
  const double sd = std::sqrt(2 / static_cast<double>(shape.rows + shape.cols)) / 0.87962566;
  return [&random, sd](std::size_t, std::size_t) {
    double draw = random.normal();
    while (std::abs(draw) > 2) draw = random.normal();
    return sd * draw;
  };
}

}  // namespace

Network::Network(const Architecture& architecture, std::size_t batch, Random& random)
    : logits_(&parameters_.add("logits", {architecture.nodes, architecture.features},
                               glorot_normal(random, {architecture.nodes, architecture.features}))),
      decoder_(parameters_, "decoder", {architecture.nodes, architecture.hidden, architecture.hidden},
               {compute::Activation::leaky_relu, true, dropout, batch,
                [&](nn::Shape shape) { return glorot_uniform(random, shape); }}),
      output_(parameters_, "output", {architecture.hidden, architecture.outputs}, batch,
              glorot_uniform(random, {architecture.hidden, architecture.outputs})),
      rows_(batch),
      inputs_(batch, architecture.features),
      targets_(batch, architecture.outputs),
      mixtures_(architecture.nodes, architecture.features),
      selected_(batch, architecture.nodes),
      selected_delta_(batch, architecture.nodes),
      hidden_(batch, architecture.hidden),
      hidden_delta_(batch, architecture.hidden) {}

void Network::step(View data, View targets, std::span<const Index> rows, float temperature, Random& noise,
                   nn::Optimiser& optimiser, compute::Total& loss) {
  const std::size_t count = rows.size();
  const View inputs = inputs_.top(count);
  const bool rebuilds_inputs = targets.address == data.address;
  rows_.assign(rows);
  compute::gather_rows(data, rows_, inputs);
  if (!rebuilds_inputs) compute::gather_rows(targets, rows_, targets_);

  compute::sample_concrete(logits_->value, temperature, noise.next(), mixtures_);
  compute::multiply(inputs, transposed(mixtures_), selected_.top(count));
  decoder_.forward(selected_.top(count), hidden_.top(count), &noise);
  const float scale = 1 / static_cast<float>(count * inputs.cols);
  output_.train(
      hidden_.top(count), hidden_delta_.top(count), optimiser, [&](View outputs, std::size_t first_col) {
        compute::squared_loss(outputs,
                              (rebuilds_inputs ? inputs : View(targets_)).col_range(first_col, outputs.cols),
                              scale, &loss);
      });
  decoder_.backward(selected_.top(count), hidden_delta_.top(count), selected_delta_.top(count),
                    nn::Write::replace, optimiser);

  // A few nodes at a time, so that their gradient never leaves the cache.
  const std::size_t strip = 8 * std::max<std::size_t>(1, (std::size_t{1} << 13) / inputs.cols);
  for (std::size_t first = 0; first < mixtures_.rows; first += strip) {
    const View gradient = parameters_.gradient(*logits_).top(std::min(strip, mixtures_.rows - first));
    compute::multiply(transposed(selected_delta_.top(count).col_range(first, gradient.rows)), inputs,
                      gradient);
    compute::sample_concrete_backward(mixtures_.row_range(first, gradient.rows), temperature, gradient);
    optimiser.update_rows(*logits_, gradient, first);
  }
}

std::vector<Network::Choice> Network::choices() const {
  const Matrix<float> logits = compute::download(logits_->value);
  std::vector<Choice> choices;
  for (std::size_t node = 0; node < logits.rows(); ++node) {
    const std::span<const float> row = logits.row(node);
    const auto best = std::ranges::max_element(row);
    double sum = 0;
    for (const float logit : row) sum += std::exp(logit - *best);
    choices.push_back({static_cast<Index>(best - row.begin()), 1 / sum});
  }
  return choices;
}

}  // namespace oncoloom::cae
