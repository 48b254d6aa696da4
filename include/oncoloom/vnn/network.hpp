#pragma once

#include <array>
#include <vector>

#include "oncoloom/core/ontology.hpp"
#include "oncoloom/nn/optimiser.hpp"
#include "oncoloom/vnn/batch.hpp"

namespace oncoloom::vnn {

/// What pruning has left: the terms that the root reaches through non-zero blocks, and the genes with a
/// non-zero gate on one of them.
struct Survivors {
  std::size_t terms = 0;
  std::size_t genes = 0;
  /// As (term, member) in the ontology's numbering, from the root down.
  std::vector<std::pair<Index, Index>> child_links;
  std::vector<std::pair<Index, Index>> gene_links;
};

/// DrugCell's network as ParsVNN has it.
///
/// A term's input is the sum of block * state over its children, plus direct * gate over its mutated
/// genes. "terms.gates" and "terms.direct" have a row for each annotation, and "terms.blocks" for each
/// child link, both in the ontology's order. "drug.0" to "drug.2" and "final" are dense layers.
class Network {
 public:
  static constexpr std::array<std::size_t, 3> drug_widths = {100, 50, 6};

  /// `ontology` must outlive it. A null `random` leaves the weights zero, to be loaded.
  Network(const Ontology& ontology, std::size_t fingerprint_bits, const Capacity& capacity, Random* random);

  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }
  [[nodiscard]] nn::Parameter& gates() const { return *gates_; }
  [[nodiscard]] nn::Parameter& blocks() const { return *blocks_; }

  /// One step on the prediction's mean squared error plus `head_weight` times that of every other head.
  void step(const Batch& batch, float head_weight, nn::Optimiser& optimiser);

  struct Losses {
    double prediction = 0;
    double auxiliary = 0;
  };
  /// Summed over the steps since the last call.
  Losses take_losses();

  /// Replaces the running statistics with this batch's.
  void calibrate(const Batch& batch);
  [[nodiscard]] Matrix<float> predict(const Batch& batch);

  /// Zeroes the gates of genes that `keep` rejects.
  void close_gates(const std::vector<bool>& keep) const;
  [[nodiscard]] Survivors survivors() const;

 private:
  /// `count` units of one width, stacked along the rows.
  struct Units {
    Units(nn::Parameters& parameters, const std::string& name, std::size_t count, std::size_t neurons_each,
          std::size_t cases, Random* random);
    [[nodiscard]] compute::View of(compute::View all, std::size_t unit) const {
      return all.row_range(unit * width, width);
    }
    [[nodiscard]] compute::UnitWeights weights(std::size_t unit) const;
    [[nodiscard]] compute::UnitState state(std::size_t unit, std::size_t cases) const;
    void backward(std::size_t unit, const compute::Cases& cases, float head_weight, compute::View scratch,
                  compute::Total& total) const;
    void update(nn::Optimiser& optimiser) const;

    std::size_t width;
    const nn::Parameter* neurons;
    const nn::Parameter* heads;
    const nn::Parameter* running;
    const nn::Parameter* bias = nullptr;
    compute::Tensor squashed, states, deltas, moments, neuron_gradients, head_gradients, bias_gradients;
  };
  struct Dense {
    Units units;
    const nn::Parameter* weights;  ///< inputs x neurons
  };

  void add_dense(const std::string& name, nn::Shape shape, std::size_t cases, Random* random);
  [[nodiscard]] compute::GeneLinks gene_links(std::size_t term) const;
  [[nodiscard]] compute::View dense_input(std::size_t layer, const Batch& batch) const;
  /// A negative momentum uses the running statistics.
  void forward(const Batch& batch, float momentum);
  void backward_dense(const Batch& batch, float head_weight, nn::Optimiser& optimiser);
  void backward_terms(const Batch& batch, float head_weight, nn::Optimiser& optimiser);

  const Ontology& ontology_;
  Indices first_link_;  ///< Each term's first row of the gates, and one past the last term's.
  Indices first_block_;
  compute::IndexBuffer link_genes_;
  nn::Parameters parameters_;
  nn::Parameter* gates_ = nullptr;
  const nn::Parameter* direct_ = nullptr;
  nn::Parameter* blocks_ = nullptr;
  Units terms_;
  std::vector<Dense> dense_;  ///< The drug branch, and then the final layer.
  compute::Tensor gate_gradients_, direct_gradients_, block_gradients_;
  compute::Tensor joined_, joined_delta_;        ///< The root's state above the drug branch's, for each row.
  compute::Tensor by_drug_, by_cell_, by_case_;  ///< Scratch.
  compute::Total prediction_loss_, auxiliary_loss_;
  double spread_loss_ = 0;
};

}  // namespace oncoloom::vnn
