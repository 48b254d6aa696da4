#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/ontology.hpp"
#include "oncoloom/vnn/units.hpp"

namespace oncoloom::vnn {

/// The branch of a network that is wired like an ontology.
///
/// A term's input is the sum of block * state over its children, plus direct * gate over its mutated
/// genes. "terms.gates" and "terms.direct" have a row for each annotation, and "terms.blocks" for each
/// child link, both in the ontology's order.
class Hierarchy {
 public:
  /// ParsVNN's terms have no bias, but compaction needs one to take over the constant terms.
  enum class Bias : bool { none, each_neuron };

  /// `ontology` must outlive it. A null `random` leaves the weights to be loaded.
  Hierarchy(const Ontology& ontology, nn::Parameters& parameters, std::size_t max_cells, Bias bias,
            Random* random);

  [[nodiscard]] nn::Parameter& gates() const { return *gates_; }
  [[nodiscard]] nn::Parameter& blocks() const { return *blocks_; }
  /// Sets the penalties of the proximal steps. From now on Adam leaves pruned links at zero.
  void penalise(double l0, double group_lasso);

  /// Makes these rows of `genotypes` the cases of the passes that follow.
  void load(const BitMatrix& genotypes, std::span<const Index> cells);
  /// `cases` are padded as compute::padded_cases() says. A negative momentum uses the running statistics.
  void forward(const compute::Cases& cases, float momentum) const;
  /// The same for prediction, which needs no cases.
  void forward() const;
  /// Both are term_width x the loaded cases, with their padding.
  [[nodiscard]] compute::View state(std::size_t term) const { return terms_.state(term).left(cases_); }
  [[nodiscard]] compute::View root_state() const { return state(ontology_.terms.size() - 1); }
  /// Where the caller puts the gradient of the root's state, before backward().
  [[nodiscard]] compute::View root_delta() const { return delta(ontology_.terms.size() - 1); }
  void backward(const compute::Cases& cases, float head_weight, nn::Optimiser& optimiser,
                compute::Total& heads_loss) const;

  /// The terms, ascending, that the root reaches through non-zero blocks and that have a non-zero gate
  /// at or below them. The root is always one.
  [[nodiscard]] Indices survivors() const;
  /// Cuts the "terms." arrays of `weights`, which must be this object's, down to the survivors, and returns
  /// their ontology. A term that is reached but constant becomes part of its parents' biases, so the
  /// result predicts the same. Some cases must be loaded.
  [[nodiscard]] Ontology compact(Archive& weights) const;

 private:
  struct ParentLink {
    Index parent;
    Index block;
  };

  [[nodiscard]] compute::GeneLinks gene_links(std::size_t term) const;
  [[nodiscard]] compute::View delta(std::size_t term) const {
    return deltas_.row_range(delta_slot_[term] * compute::term_width, compute::term_width).left(cases_);
  }

  const Ontology& ontology_;
  Indices first_link_{0};  ///< Each term's first row of the gates, and one past the last term's.
  Indices first_block_{0};
  std::vector<std::vector<ParentLink>> parents_;
  Indices backward_order_;
  Indices delta_slot_;  ///< The leaves share one, as no other term reads theirs.
  Units terms_;
  nn::Parameter* gates_ = nullptr;
  nn::Parameter* direct_ = nullptr;
  nn::Parameter* blocks_ = nullptr;
  compute::Tensor deltas_, gate_gradients_, direct_gradients_, block_gradients_, by_case_, by_link_;

  std::size_t cases_ = 0;
  Indices loaded_cells_;
  Indices first_mutation_;  ///< For each term, and one past the last.
  compute::IndexBuffer mutation_links_, mutation_cases_;
  Indices carrier_starts_, carriers_, listed_;  ///< Scratch of load().
};

}  // namespace oncoloom::vnn
