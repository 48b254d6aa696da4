#include "oncoloom/vnn/network.hpp"

#include <utility>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::vnn {

using compute::term_width;
using compute::transposed;
using compute::View;

Network::Network(const Ontology& ontology, std::size_t fingerprint_bits, const Capacity& capacity,
                 Hierarchy::Bias bias, Random* random)
    : terms_(ontology.terms.size()),
      hierarchy_(ontology, parameters_, capacity.cells, bias, random),
      joined_(term_width + (fingerprint_bits > 0 ? drug_widths.back() : 0), capacity.rows),
      joined_delta_(joined_.rows, capacity.rows),
      by_drug_(capacity.drugs, drug_widths.front()) {
  for (std::size_t k = 0; k < drug_widths.size() && fingerprint_bits > 0; ++k) {
    layers_.push_back(dense("drug." + std::to_string(k),
                            {k == 0 ? fingerprint_bits : drug_widths[k - 1], drug_widths[k]}, capacity.drugs,
                            random));
  }
  layers_.push_back(dense("final", {joined_.rows, term_width}, capacity.rows, random));
}

Network::Dense Network::dense(const std::string& name, nn::Shape shape, std::size_t cases, Random* random) {
  Units units(parameters_, name, 1, shape.cols, cases, random);
  units.add_bias(parameters_, name, small_uniform(random, shape.rows));
  return {std::move(units),
          &parameters_.add(name + ".weights", shape, small_uniform(random, shape.rows), published_decay),
          compute::Tensor(shape.cols, cases)};
}

void Network::forward_drugs(const Batch& batch, float momentum) const {
  const compute::Cases drugs = batch.drugs().cases();
  const std::size_t count = drugs.shares.cols;
  const View by_drug = by_drug_.top(count);
  compute::fill(by_drug, 0);
  compute::add_sparse_product(batch.fingerprints(), batch.drugs().member_view(), layers_[0].weights->value,
                              by_drug);
  compute::transpose(by_drug, layers_[0].units.input(0));
  layers_[0].units.forward(0, drugs, momentum);
  for (std::size_t k = 1; k < drug_widths.size(); ++k) {
    compute::multiply(transposed(layers_[k].weights->value), layers_[k - 1].units.state(0).left(count),
                      layers_[k].units.input(0).left(count));
    layers_[k].units.forward(0, drugs, momentum);
  }
  compute::gather_cols(layers_[drug_widths.size() - 1].units.state(0), batch.drugs().group_of_row(),
                       joined_.row_range(term_width, drug_widths.back()));
}

void Network::forward(const Batch& batch, float momentum) {
  hierarchy_.load(batch.genotypes(), batch.cells().members());
  hierarchy_.forward(batch.cells().padded_cases(), momentum);
  compute::gather_cols(hierarchy_.root_state(), batch.cells().group_of_row(), joined_.top(term_width));
  if (layers_.size() > 1) forward_drugs(batch, momentum);
  const Dense& last = layers_.back();
  const std::size_t rows = batch.rows().rows;
  compute::multiply(transposed(last.weights->value), joined_.left(rows), last.units.input(0).left(rows));
  last.units.forward(0, batch.rows(), momentum);
}

void Network::backward(const Dense& layer, View input, View input_delta, nn::Optimiser& optimiser) const {
  const View delta = layer.delta.left(input.cols);
  const View gradient = parameters_.gradient(*layer.weights);
  compute::multiply(input, transposed(delta), gradient);
  compute::multiply(layer.weights->value, delta, input_delta.left(input.cols));
  optimiser.update(*layer.weights, gradient);
  layer.units.update(optimiser);
}

void Network::backward_drugs(const Batch& batch, float head_weight, nn::Optimiser& optimiser) {
  const compute::Cases drugs = batch.drugs().cases();
  const std::size_t count = drugs.shares.cols;
  const View top = layers_[drug_widths.size() - 1].delta.left(count);
  compute::fill(top, 0);
  compute::scatter_add_cols(joined_delta_.row_range(term_width, top.rows), batch.drugs().group_of_row(), top);
  for (std::size_t k = drug_widths.size(); k-- > 0;) {
    layers_[k].units.backward(0, drugs, head_weight, layers_[k].delta.left(count), auxiliary_loss_);
    if (k > 0)
      backward(layers_[k], layers_[k - 1].units.state(0).left(count), layers_[k - 1].delta, optimiser);
  }
  const Dense& first = layers_.front();
  const View gradient = parameters_.gradient(*first.weights);
  compute::transpose(first.delta.left(count), by_drug_);
  compute::sparse_gradient(batch.fingerprints(), batch.drugs().member_view(), by_drug_, gradient);
  optimiser.update(*first.weights, gradient);
  first.units.update(optimiser);
  spread_loss_ += head_weight * static_cast<double>(drug_widths.size()) * batch.drugs().spread();
}

void Network::step(const Batch& batch, float head_weight, nn::Optimiser& optimiser) {
  constexpr float running_momentum = 0.1F;
  forward(batch, running_momentum);
  const Dense& last = layers_.back();
  const View delta = last.delta.left(batch.rows().rows);
  compute::fill(delta, 0);
  last.units.backward(0, batch.rows(), 1, delta, prediction_loss_);
  backward(last, joined_.left(delta.cols), joined_delta_, optimiser);
  if (layers_.size() > 1) backward_drugs(batch, head_weight, optimiser);

  compute::fill(hierarchy_.root_delta(), 0);
  compute::scatter_add_cols(joined_delta_.top(term_width), batch.cells().group_of_row(),
                            hierarchy_.root_delta());
  hierarchy_.backward(batch.cells().padded_cases(), head_weight, optimiser, auxiliary_loss_);
  spread_loss_ += head_weight * static_cast<double>(terms_) * batch.cells().spread();
}

Network::Losses Network::take_losses() {
  return {prediction_loss_.take(), auxiliary_loss_.take() + std::exchange(spread_loss_, 0)};
}

Matrix<float> Network::predict(const Batch& batch) {
  const compute::FlushDenormals flush;
  forward(batch, -1);
  return layers_.back().units.head(0, batch.rows().rows);
}

}  // namespace oncoloom::vnn
