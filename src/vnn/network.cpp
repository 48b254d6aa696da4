#include "oncoloom/vnn/network.hpp"

#include <utility>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::vnn {

using compute::term_width;
using compute::transposed;
using compute::View;

namespace {

/// The two branches meet only in the final layer, so each may have a thread, and the hierarchy any others.
template <class OnCells, class OnDrugs>
void on_branches(const OnCells& on_cells, const OnDrugs& on_drugs, bool has_drugs) {
  const auto run = [&](std::size_t branch) { branch == 0 ? on_cells() : on_drugs(); };
  parallel_for(has_drugs ? 2 : 1, std::cref(run));
}

}  // namespace

Network::Dense::Dense(nn::Parameters& parameters, const std::string& name, nn::Shape shape, std::size_t cases,
                      Random* random)
    : units(parameters, name, 1, shape.cols, random),
      squashed(shape.cols, cases),
      state(shape.cols, cases),
      delta(shape.cols, cases),
      by_case(1, cases) {
  units.add_bias(parameters, name, small_uniform(random, shape.rows));
  weights = &parameters.add(name + ".weights", shape, small_uniform(random, shape.rows), published_decay);
}

void Network::Dense::activate(const compute::Cases& cases, compute::Statistics statistics) const {
  const std::size_t count = cases.counts.cols;
  compute::unit_forward(units.arrays(), cases, statistics, squashed.left(count), state.left(count));
}

void Network::Dense::forward(View input, const compute::Cases& cases, compute::Statistics statistics) const {
  const std::size_t count = cases.counts.cols;
  compute::multiply(transposed(weights->value), input.left(count), squashed.left(count));
  activate(cases, statistics);
}

void Network::Dense::deactivate(const compute::Cases& cases, float head_weight, compute::Total& loss) const {
  const std::size_t count = cases.counts.cols;
  compute::unit_backward(units.arrays(), cases, head_weight, squashed.left(count), state.left(count),
                         delta.left(count), by_case, loss);
}

Network::Network(const Ontology& ontology, std::size_t fingerprint_bits, const Capacity& capacity,
                 Hierarchy::Bias bias, Random* random)
    : terms_(ontology.terms.size()),
      hierarchy_(ontology, parameters_, capacity.cells, bias, random),
      joined_(term_width + (fingerprint_bits > 0 ? drug_widths.back() : 0), capacity.rows),
      joined_delta_(joined_.rows, capacity.rows),
      by_drug_(capacity.drugs, drug_widths.front()) {
  for (std::size_t k = 0; k < drug_widths.size() && fingerprint_bits > 0; ++k) {
    layers_.emplace_back(parameters_, "drug." + std::to_string(k),
                         nn::Shape{k == 0 ? fingerprint_bits : drug_widths[k - 1], drug_widths[k]},
                         capacity.drugs, random);
  }
  layers_.emplace_back(parameters_, "final", nn::Shape{joined_.rows, term_width}, capacity.rows, random);
}

void Network::forward_drugs(const Batch& batch, compute::Statistics statistics) const {
  const compute::Cases drugs = batch.drugs().cases();
  const View by_drug = by_drug_.top(drugs.counts.cols);
  compute::fill(by_drug, 0);
  compute::add_sparse_product(batch.fingerprints(), batch.drugs().member_view(), layers_[0].weights->value,
                              by_drug);
  compute::transpose(by_drug, layers_[0].squashed);
  layers_[0].activate(drugs, statistics);
  for (std::size_t k = 1; k < drug_widths.size(); ++k)
    layers_[k].forward(layers_[k - 1].state, drugs, statistics);
  compute::gather_cols(layers_[drug_widths.size() - 1].state, batch.drugs().group_of_row(),
                       joined_.row_range(term_width, drug_widths.back()));
}

void Network::forward(const Batch& batch, compute::Statistics statistics) {
  on_branches(
      [&] {
        hierarchy_.load(batch.genotypes(), batch.cells().members());
        if (statistics.momentum >= 0) hierarchy_.weigh(batch.cells().cases());
        hierarchy_.forward(statistics);
        compute::gather_cols(hierarchy_.root_state(), batch.cells().group_of_row(), joined_.top(term_width));
      },
      [&] { forward_drugs(batch, statistics); }, layers_.size() > 1);
  layers_.back().forward(joined_, batch.rows(), statistics);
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
  const std::size_t count = drugs.counts.cols;
  const View top = layers_[drug_widths.size() - 1].delta.left(count);
  compute::fill(top, 0);
  compute::scatter_add_cols(joined_delta_.row_range(term_width, top.rows), batch.drugs().group_of_row(), top);
  for (std::size_t k = drug_widths.size(); k-- > 0;) {
    layers_[k].deactivate(drugs, head_weight, drug_heads_loss_);
    if (k > 0) backward(layers_[k], layers_[k - 1].state.left(count), layers_[k - 1].delta, optimiser);
  }
  const Dense& first = layers_.front();
  const View gradient = parameters_.gradient(*first.weights);
  compute::transpose(first.delta.left(count), by_drug_);
  compute::sparse_gradient(batch.fingerprints(), batch.drugs().member_view(), by_drug_, gradient);
  optimiser.update(*first.weights, gradient);
  first.units.update(optimiser);
}

void Network::step(const Batch& batch, float head_weight, nn::Optimiser& optimiser) {
  forward(batch, {.momentum = 0.1F});
  const Dense& last = layers_.back();
  const std::size_t rows = batch.rows().rows;
  compute::fill(last.delta.left(rows), 0);
  last.deactivate(batch.rows(), 1, prediction_loss_);
  backward(last, joined_.left(rows), joined_delta_, optimiser);
  on_branches(
      [&] {
        compute::fill(hierarchy_.root_delta(), 0);
        compute::scatter_add_cols(joined_delta_.top(term_width), batch.cells().group_of_row(),
                                  hierarchy_.root_delta());
        hierarchy_.backward(head_weight, optimiser);
      },
      [&] { backward_drugs(batch, head_weight, optimiser); }, layers_.size() > 1);
  left_out_.prediction += batch.mean_square();
  left_out_.auxiliary += head_weight * static_cast<double>(terms_ + layers_.size() - 1) * batch.mean_square();
}

Network::Losses Network::take_losses() {
  const Losses rest = std::exchange(left_out_, {});
  return {rest.prediction + prediction_loss_.take(),
          rest.auxiliary + drug_heads_loss_.take() + hierarchy_.take_heads_loss()};
}

Matrix<float> Network::predict(const Batch& batch) {
  const compute::FlushDenormals flush;
  forward(batch, {});
  const Dense& last = layers_.back();
  const View outputs = last.by_case.left(batch.rows().rows);
  compute::unit_head(last.units.arrays(), last.state.left(outputs.cols), outputs);
  return compute::download(outputs);
}

}  // namespace oncoloom::vnn
