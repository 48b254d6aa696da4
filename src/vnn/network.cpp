#include "oncoloom/vnn/network.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::vnn {
namespace {

using compute::Tensor;
using compute::term_width;
using compute::transposed;
using compute::View;

// The authors' proximal step divides the direct weights by 1.001 and the other unpruned ones by 1 + 2e-6.
constexpr nn::Penalty direct_decay{.decay = 1e-3F};
constexpr nn::Penalty other_decay{.decay = 2e-6F};
constexpr float running_momentum = 0.1F;

/// U(+-0.1 / sqrt(fan-in)), where the fan-in may depend on the place.
template <class FanIn>
nn::Initialiser small_uniform(Random* random, FanIn fan_in) {
  if (random == nullptr) return {};
  return [=](std::size_t row, std::size_t col) {
    return random->uniform(-0.1, 0.1) / std::sqrt(static_cast<double>(fan_in(row, col)));
  };
}

nn::Initialiser small_uniform(Random* random, std::size_t fan_in) {
  return small_uniform(random, [fan_in](std::size_t, std::size_t) { return fan_in; });
}

}  // namespace

Network::Units::Units(nn::Parameters& parameters, const std::string& name, std::size_t count,
                      std::size_t neurons_each, std::size_t cases, Random* random)
    : width(neurons_each),
      neurons(&parameters.add(
          name + ".neurons", {count * width, 3},
          [draw = small_uniform(random, width)](std::size_t row, std::size_t col) {
            if (col < 2 || !draw) return col == 0 ? 0.1 : 0.0;
            return draw(row, col);
          },
          other_decay)),
      heads(&parameters.add(
          name + ".heads", {count, 3},
          small_uniform(random, [this](std::size_t, std::size_t col) { return col == 0 ? width : 1; }),
          other_decay)),
      running(&parameters.add(name + ".running", {count * width, 2},
                              [](std::size_t, std::size_t col) { return static_cast<double>(col); })),
      squashed(count * width, cases),
      states(count * width, cases),
      deltas(count * width, cases),
      moments(count * width, 2),
      neuron_gradients(count * width, 3),
      head_gradients(count, 3) {}

compute::UnitWeights Network::Units::weights(std::size_t unit) const {
  return {of(neurons->value, unit), heads->value.row_range(unit, 1),
          bias != nullptr ? View(bias->value) : View()};
}

compute::UnitState Network::Units::state(std::size_t unit, std::size_t cases) const {
  return {of(squashed, unit).left(cases), of(states, unit).left(cases), of(moments, unit),
          of(running->value, unit)};
}

void Network::Units::backward(std::size_t unit, const compute::Cases& cases, float head_weight, View scratch,
                              compute::Total& total) const {
  const std::size_t count = cases.shares.cols;
  compute::unit_backward(weights(unit), state(unit, count), cases, head_weight, of(deltas, unit).left(count),
                         {of(neuron_gradients, unit), head_gradients.row_range(unit, 1), bias_gradients},
                         scratch, total);
}

void Network::Units::update(nn::Optimiser& optimiser) const {
  optimiser.update(*neurons, neuron_gradients);
  optimiser.update(*heads, head_gradients);
  if (bias != nullptr) optimiser.update(*bias, bias_gradients);
}

Network::Network(const Ontology& ontology, std::size_t fingerprint_bits, const Capacity& capacity,
                 Random* random)
    : ontology_(ontology),
      first_link_{0},
      first_block_{0},
      terms_(parameters_, "terms", ontology.terms.size(), term_width, capacity.cells, random),
      joined_(term_width + drug_widths.back(), capacity.rows),
      joined_delta_(joined_.rows, capacity.rows),
      by_drug_(capacity.drugs, drug_widths.front()),
      by_cell_(capacity.cells, 8),
      by_case_(1, capacity.rows) {
  Indices genes;
  std::vector<std::size_t> link_fan_in;
  std::vector<std::size_t> block_fan_in;
  for (std::size_t term = 0; term < ontology.terms.size(); ++term) {
    const Indices& own = ontology.annotations[term];
    const std::size_t children = ontology.children[term].size();
    genes.insert(genes.end(), own.begin(), own.end());
    link_fan_in.insert(link_fan_in.end(), own.size(), term_width * children + own.size());
    block_fan_in.insert(block_fan_in.end(), children, term_width * children + own.size());
    first_link_.push_back(static_cast<Index>(link_fan_in.size()));
    first_block_.push_back(static_cast<Index>(block_fan_in.size()));
  }
  link_genes_ = compute::IndexBuffer(genes);
  const auto by_row = [&](const std::vector<std::size_t>& fan_in) {
    return small_uniform(random, [&fan_in](std::size_t row, std::size_t) { return fan_in[row]; });
  };
  gates_ = &parameters_.add("terms.gates", {genes.size(), 1}, small_uniform(random, ontology.genes.size()));
  direct_ = &parameters_.add("terms.direct", {genes.size(), term_width}, by_row(link_fan_in), direct_decay);
  blocks_ =
      &parameters_.add("terms.blocks", {block_fan_in.size(), term_width * term_width}, by_row(block_fan_in));
  gate_gradients_ = Tensor(genes.size(), 1);
  direct_gradients_ = Tensor(genes.size(), term_width);
  block_gradients_ = Tensor(block_fan_in.size(), term_width * term_width);

  for (std::size_t k = 0; k < drug_widths.size(); ++k) {
    add_dense("drug." + std::to_string(k), {k == 0 ? fingerprint_bits : drug_widths[k - 1], drug_widths[k]},
              capacity.drugs, random);
  }
  add_dense("final", {joined_.rows, term_width}, capacity.rows, random);
}

void Network::add_dense(const std::string& name, nn::Shape shape, std::size_t cases, Random* random) {
  Units units(parameters_, name, 1, shape.cols, cases, random);
  units.bias =
      &parameters_.add(name + ".bias", {shape.cols, 1}, small_uniform(random, shape.rows), other_decay);
  units.bias_gradients = Tensor(shape.cols, 1);
  dense_.push_back({std::move(units), &parameters_.add(name + ".weights", shape,
                                                       small_uniform(random, shape.rows), other_decay)});
}

compute::GeneLinks Network::gene_links(std::size_t term) const {
  const std::size_t first = first_link_[term];
  const std::size_t count = first_link_[term + 1] - first;
  return {link_genes_.range(first, count), gates_->value.row_range(first, count),
          direct_->value.row_range(first, count)};
}

View Network::dense_input(std::size_t layer, const Batch& batch) const {
  return layer == drug_widths.size() ? joined_.left(batch.rows().rows)
                                     : dense_[layer - 1].units.states.left(batch.drugs().members().size());
}

void Network::forward(const Batch& batch, float momentum) {
  const auto finish = [momentum](const Units& units, std::size_t unit, const compute::Cases& cases) {
    compute::unit_forward(units.weights(unit), units.state(unit, cases.shares.cols),
                          momentum < 0 ? nullptr : &cases, momentum);
  };
  const compute::Cases cells = batch.cells().cases();
  const View term_states = terms_.states.left(cells.shares.cols);
  for (std::size_t term = 0; term < ontology_.terms.size(); ++term) {
    const View input = terms_.of(terms_.squashed, term).left(term_states.cols);
    compute::gene_input(gene_links(term), batch.carriers(), by_cell_, input);
    std::size_t block = first_block_[term];
    for (const Index child : ontology_.children[term]) {
      compute::add_child(blocks_->value.row_range(block++, 1), terms_.of(term_states, child), input);
    }
    finish(terms_, term, cells);
  }

  const compute::Cases drugs = batch.drugs().cases();
  const View by_drug = by_drug_.top(drugs.shares.cols);
  compute::fill(by_drug, 0);
  compute::add_sparse_product(batch.fingerprints(), batch.drugs().member_view(), dense_[0].weights->value,
                              by_drug);
  compute::transpose(by_drug, dense_[0].units.squashed);
  finish(dense_[0].units, 0, drugs);
  for (std::size_t k = 1; k < dense_.size(); ++k) {
    const bool is_final = k == drug_widths.size();
    if (is_final) {
      compute::gather_cols(terms_.of(term_states, ontology_.terms.size() - 1), batch.cells().group_of_row(),
                           joined_.top(term_width));
      compute::gather_cols(dense_[k - 1].units.states, batch.drugs().group_of_row(),
                           joined_.row_range(term_width, drug_widths.back()));
    }
    const View input = dense_input(k, batch);
    compute::multiply(transposed(dense_[k].weights->value), input, dense_[k].units.squashed.left(input.cols));
    finish(dense_[k].units, 0, is_final ? batch.rows() : drugs);
  }
}

void Network::backward_dense(const Batch& batch, float head_weight, nn::Optimiser& optimiser) {
  const compute::Cases drugs = batch.drugs().cases();
  compute::fill(dense_.back().units.deltas.left(batch.rows().rows), 0);
  for (std::size_t k = dense_.size(); k-- > 0;) {
    const auto& [units, weights] = dense_[k];
    const bool is_final = k == drug_widths.size();
    const compute::Cases cases = is_final ? batch.rows() : drugs;
    units.backward(0, cases, is_final ? 1 : head_weight, by_case_,
                   is_final ? prediction_loss_ : auxiliary_loss_);
    const View delta = units.deltas.left(cases.shares.cols);
    const View gradient = parameters_.gradient(*weights);
    if (k == 0) {
      compute::transpose(delta, by_drug_);
      compute::sparse_gradient(batch.fingerprints(), batch.drugs().member_view(), by_drug_, gradient);
    } else {
      compute::multiply(dense_input(k, batch), transposed(delta), gradient);
      compute::multiply(weights->value, delta,
                        (is_final ? joined_delta_ : dense_[k - 1].units.deltas).left(delta.cols));
    }
    if (is_final) {
      const View below = dense_[k - 1].units.deltas.left(drugs.shares.cols);
      compute::fill(below, 0);
      compute::scatter_add_cols(joined_delta_.row_range(term_width, below.rows), batch.drugs().group_of_row(),
                                below);
    }
    optimiser.update(*weights, gradient);
    units.update(optimiser);
  }
}

void Network::backward_terms(const Batch& batch, float head_weight, nn::Optimiser& optimiser) {
  const compute::Cases cells = batch.cells().cases();
  const View states = terms_.states.left(cells.shares.cols);
  const View deltas = terms_.deltas.left(cells.shares.cols);
  compute::fill(deltas, 0);
  compute::scatter_add_cols(joined_delta_.top(term_width), batch.cells().group_of_row(),
                            terms_.of(deltas, ontology_.terms.size() - 1));
  for (std::size_t term = ontology_.terms.size(); term-- > 0;) {
    terms_.backward(term, cells, head_weight, by_case_, auxiliary_loss_);
    const View delta = terms_.of(deltas, term);
    std::size_t block = first_block_[term];
    for (const Index child : ontology_.children[term]) {
      compute::add_child_backward(blocks_->value.row_range(block, 1), terms_.of(states, child), delta,
                                  block_gradients_.row_range(block, 1), terms_.of(deltas, child));
      ++block;
    }
    const compute::GeneLinks links = gene_links(term);
    compute::gene_input_backward(links, batch.carriers(), by_cell_, delta,
                                 gate_gradients_.row_range(first_link_[term], links.genes.size),
                                 direct_gradients_.row_range(first_link_[term], links.genes.size));
  }
  optimiser.update(*gates_, gate_gradients_);
  optimiser.update(*direct_, direct_gradients_);
  optimiser.update(*blocks_, block_gradients_);
  terms_.update(optimiser);
}

void Network::step(const Batch& batch, float head_weight, nn::Optimiser& optimiser) {
  forward(batch, running_momentum);
  backward_dense(batch, head_weight, optimiser);
  backward_terms(batch, head_weight, optimiser);
  spread_loss_ += head_weight * (static_cast<double>(ontology_.terms.size()) * batch.cells().spread() +
                                 static_cast<double>(drug_widths.size()) * batch.drugs().spread());
}

Network::Losses Network::take_losses() {
  return {prediction_loss_.take(), auxiliary_loss_.take() + std::exchange(spread_loss_, 0)};
}

void Network::calibrate(const Batch& batch) { forward(batch, 1); }

Matrix<float> Network::predict(const Batch& batch) {
  const compute::FlushDenormals flush;
  forward(batch, -1);
  const Units& last = dense_.back().units;
  const View out = by_case_.left(batch.rows().rows);
  compute::unit_head(last.weights(0), last.states.left(out.cols), out);
  return compute::download(out);
}

void Network::close_gates(const std::vector<bool>& keep) const {
  Matrix<float> gates = compute::download(gates_->value);
  std::size_t link = 0;
  for (const Indices& genes : ontology_.annotations) {
    for (const Index gene : genes) {
      if (!keep[gene]) gates(link, 0) = 0;
      ++link;
    }
  }
  compute::upload(gates.flat(), gates_->value);
}

Survivors Network::survivors() const {
  const Matrix<float> blocks = compute::download(blocks_->value);
  const Matrix<float> gates = compute::download(gates_->value);
  Survivors left;
  std::vector<bool> live(ontology_.terms.size());
  std::vector<bool> linked(ontology_.genes.size());
  live.back() = true;
  for (auto term = static_cast<Index>(live.size()); term-- > 0;) {
    if (!live[term]) continue;
    ++left.terms;
    std::size_t block = first_block_[term];
    for (const Index child : ontology_.children[term]) {
      if (std::ranges::all_of(blocks.row(block++), [](float weight) { return weight == 0; })) continue;
      live[child] = true;
      left.child_links.emplace_back(term, child);
    }
    std::size_t link = first_link_[term];
    for (const Index gene : ontology_.annotations[term]) {
      if (gates(link++, 0) == 0) continue;
      linked[gene] = true;
      left.gene_links.emplace_back(term, gene);
    }
  }
  left.genes = static_cast<std::size_t>(std::count(linked.begin(), linked.end(), true));
  return left;
}

}  // namespace oncoloom::vnn
