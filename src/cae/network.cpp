#include "oncoloom/cae/network.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/loss.hpp"
#include "oncoloom/compute/sampling.hpp"
#include "oncoloom/nn/training.hpp"

namespace oncoloom::cae {
namespace {

using compute::Part;
using compute::Split;
using compute::transposed;
using nn::View;

constexpr float dropout = 0.1F;
// For each value, in multiply-adds.
constexpr std::size_t fetch_cost = 32;
constexpr std::size_t sampling_cost = 64;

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
    : concrete_(architecture.concrete),
      logits_(&parameters_.add("logits", {architecture.nodes, architecture.features},
                               glorot_normal(random, {architecture.nodes, architecture.features}))),
      decoder_(parameters_, "decoder", {architecture.nodes, architecture.hidden, architecture.hidden},
               {compute::Activation::leaky_relu, true, dropout, batch,
                [&](nn::Shape shape) { return glorot_uniform(random, shape); }}),
      output_(parameters_, "output", {architecture.hidden, architecture.outputs}, batch,
              glorot_uniform(random, {architecture.hidden, architecture.outputs})),
      running_(all_indices(architecture.features)),
      rows_(batch),
      ones_(batch, 1),
      inputs_(batch, architecture.features),
      targets_(batch, architecture.outputs),
      mixtures_(architecture.nodes, architecture.features),
      selected_(batch, architecture.nodes),
      selected_delta_(batch, architecture.nodes),
      hidden_(batch, architecture.hidden),
      hidden_delta_(batch, architecture.hidden) {
  compute::fill(ones_, 1);
}

View Network::load(const Examples& examples, std::span<const Index> rows, compute::IndexView columns,
                   View picked) {
  rows_.assign(rows);
  const bool whole = picked.empty() || examples.targets.empty() || !examples.offsets.empty();
  Split(rows.size(), (whole ? inputs_.cols : 4 * picked.cols) * fetch_cost).run([&](Part part) {
    const compute::IndexView own = rows_.range(part.first, part.count);
    if (!examples.targets.empty()) compute::gather_rows(examples.targets, own, part.rows(targets_));
    if (!whole) {
      for (std::size_t i = part.first; i < part.first + part.count; ++i) {
        compute::gather_cols(examples.inputs.row_range(rows[i], 1), columns, picked.row_range(i, 1));
      }
      return;
    }
    const View inputs = part.rows(inputs_);
    compute::gather_rows(examples.inputs, own, inputs);
    if (!examples.offsets.empty())
      compute::multiply(part.rows(ones_), examples.offsets, inputs, nn::Write::add);
    compute::gather_cols(inputs, columns, part.rows(picked));
  });
  return (examples.targets.empty() ? inputs_ : targets_).top(rows.size());
}

void Network::step(const Examples& examples, std::span<const Index> rows, float temperature, Random& noise,
                   nn::Optimiser& optimiser, compute::Total& loss) {
  const std::size_t count = rows.size();
  const View targets = load(examples, rows, columns_, narrowed_);
  const View inputs = (narrowed_.empty() ? inputs_ : narrowed_).top(count);
  const View selected = selected_.top(count);
  const View selected_delta = selected_delta_.top(count);
  const View weights = concrete_ ? mixtures_ : logits_->value;
  // Each part reads the whole batch, so a large batch needs more nodes in a part.
  const Split by_nodes(weights.rows, inputs.cols * (count + sampling_cost), {.least = count / 3, .step = 4});

  const std::uint64_t key = concrete_ ? noise.next() : 0;
  by_nodes.run([&](Part part) {
    if (concrete_)
      compute::sample_concrete(part.rows(logits_->value), temperature, key, part.first, part.rows(weights));
    compute::multiply(inputs, transposed(part.rows(weights)), part.cols(selected));
  });
  decoder_.forward(selected, hidden_.top(count), &noise);
  const float scale = 1 / static_cast<float>(count * inputs_.cols);
  output_.train(hidden_.top(count), hidden_delta_.top(count), optimiser, &loss,
                [&](View outputs, std::size_t first_col, compute::Total* own) {
                  compute::squared_loss(outputs, targets.col_range(first_col, outputs.cols), scale, own);
                });
  decoder_.backward(selected, hidden_delta_.top(count), selected_delta, nn::Write::replace, optimiser);
  by_nodes.run([&](Part part) {
    const View gradient = parameters_.gradient(*logits_, part.count);
    compute::multiply(transposed(part.cols(selected_delta)), inputs, gradient);
    for (std::size_t node = 0; node < part.count; ++node) {
      const View own = gradient.row_range(node, 1);
      if (concrete_)
        compute::sample_concrete_backward(weights.row_range(part.first + node, 1), temperature, own);
      optimiser.update_rows(*logits_, own, part.first + node);
    }
  });
}

double Network::loss(const Examples& examples, const Indices& features) {
  const compute::IndexBuffer columns(features);
  const float scale = 1 / static_cast<float>(examples.inputs.rows * inputs_.cols);
  compute::Total total;
  nn::for_each_batch(
      all_indices(examples.inputs.rows), inputs_.rows, [&](std::span<const Index> rows, std::size_t) {
        const View targets = load(examples, rows, columns, selected_);
        decoder_.forward(selected_.top(rows.size()), hidden_.top(rows.size()));
        output_.forward(
            hidden_.top(rows.size()), &total, [&](View outputs, std::size_t first_col, compute::Total* own) {
              compute::squared_loss(outputs, targets.col_range(first_col, outputs.cols), scale, own);
            });
      });
  return total.take();
}

Network::Choices Network::choices(double margin) {
  Choices choices{Indices(mixtures_.rows), std::vector<double>(mixtures_.rows)};
  const Split by_nodes(mixtures_.rows, mixtures_.cols * sampling_cost, {.least = 8});
  Matrix<unsigned char> contends(by_nodes.parts(), running_.size());
  by_nodes.run([&](Part part) {
    const std::span<unsigned char> own = contends.row(part.index);
    for (std::size_t node = part.first; node < part.first + part.count; ++node) {
      const Matrix<float> row = compute::download(logits_->value.row_range(node, 1));
      const std::span<const float> logits = row.flat();
      const std::size_t best = std::ranges::max_element(logits) - logits.begin();
      compute::softmax(logits_->value.row_range(node, 1), mixtures_.row_range(node, 1));
      choices.features[node] = running_[best];
      choices.probabilities[node] = compute::download(mixtures_.row_range(node, 1).col_range(best, 1))(0, 0);
      const auto floor = static_cast<float>(logits[best] - margin);
      for (std::size_t j = 0; j < own.size(); ++j) own[j] |= logits[j] >= floor ? 1 : 0;
    }
  });
  for (std::size_t i = 1; i < contends.rows(); ++i) {
    std::ranges::transform(contends.row(0), contends.row(i), contends.data(), std::bit_or());
  }
  choices.contenders =
      pick(running_, indices_where(contends.cols(), [&](Index j) { return contends(0, j) != 0; }));
  return choices;
}

void Network::narrow(const Indices& contenders) {
  const Indices kept = indices_where(
      running_.size(), [&](Index j) { return std::ranges::binary_search(contenders, running_[j]); });
  compute::Tensor logits(mixtures_.rows, kept.size());
  compute::gather_cols(logits_->value, compute::IndexBuffer(kept), logits);
  logits_->value = std::move(logits);
  logits_->all_cols = kept.size();
  running_ = contenders;
  columns_ = compute::IndexBuffer(running_);
  narrowed_ = compute::Tensor(inputs_.rows, kept.size());
  mixtures_ = compute::Tensor(mixtures_.rows, kept.size());
}

}  // namespace oncoloom::cae
