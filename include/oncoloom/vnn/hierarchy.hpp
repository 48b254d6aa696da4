#pragma once

#include <span>
#include <vector>

#include "oncoloom/compute/terms.hpp"
#include "oncoloom/vnn/units.hpp"

namespace oncoloom::vnn {

/// The branch of a network that is wired like an ontology. Its passes use the caller's threads, and no result
/// depends on their number.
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
  Hierarchy(const Hierarchy&) = delete;
  Hierarchy& operator=(const Hierarchy&) = delete;
  ~Hierarchy() = default;

  /// About what one takes while Adam trains it on all of `genotypes`.
  [[nodiscard]] static double training_bytes(const Ontology& ontology, const BitMatrix& genotypes);

  [[nodiscard]] nn::Parameter& gates() const { return *gates_; }
  [[nodiscard]] nn::Parameter& blocks() const { return *blocks_; }
  /// Sets the penalties of the proximal steps. From now on Adam leaves pruned links at zero.
  void penalise(double l0, double group_lasso);

  /// Makes these rows of `genotypes` the cell lines of the passes that follow.
  void load(const BitMatrix& genotypes, std::span<const Index> cells);
  /// Says what rows of a batch each of them stands for. Prediction does without.
  void weigh(const compute::Cases& cells);
  void forward(compute::Statistics statistics = {});
  /// Both are term_width x the cell lines. A backward pass overwrites all states but the root's.
  [[nodiscard]] Matrix<float> state(std::size_t term) const;
  [[nodiscard]] compute::View root_state() const { return root_state_.left(loaded_cells_.size()); }
  /// Where the caller puts the gradient of the root's state, before backward().
  [[nodiscard]] compute::View root_delta() const { return root_delta_.left(loaded_cells_.size()); }
  /// Several threads may call the optimiser at once, for different rows.
  void backward(float head_weight, nn::Optimiser& optimiser);
  /// Summed over the steps since the last call, as compute::unit_backward() has it.
  double take_heads_loss();

  /// The terms, ascending, that the root reaches through non-zero blocks and that have a non-zero gate
  /// at or below them. The root is always one.
  [[nodiscard]] Indices survivors() const;
  /// Cuts the "terms." arrays of `weights`, which must be this object's, down to the survivors, and returns
  /// their ontology. A term that is reached but constant becomes part of its parents' biases, so the
  /// result predicts the same. Some cell lines must be loaded.
  [[nodiscard]] Ontology compact(Archive& weights);

 private:
  /// Unrelated terms that one thread takes at a time.
  struct Share {
    compute::TermRange terms;
    compute::Total heads_loss;
  };
  /// One thread's memory.
  struct Workspace {
    compute::Wiring::Scratch for_cases;
    compute::Tensor for_passes, gate_gradients, direct_gradients;
  };
  enum class Direction : bool { up, down };

  void divide_work(std::size_t max_cells);
  /// Calls work(share, workspace) for all the shares, a level at a time.
  template <class Work>
  void for_each_share(Direction direction, const Work& work);
  [[nodiscard]] std::size_t links_of(compute::TermRange range) const;

  const Ontology& ontology_;
  compute::Wiring wiring_;
  Units units_;
  nn::Parameter* gates_ = nullptr;
  nn::Parameter* direct_ = nullptr;
  nn::Parameter* blocks_ = nullptr;
  compute::Tensor block_gradients_, cases_, values_, root_state_, root_delta_;
  compute::Terms terms_;  ///< Views of all those.
  Indices loaded_cells_;
  bool reweigh_ = false;  ///< Only the root has the latest counts.

  std::vector<std::vector<Share>> levels_;  ///< From the leaves.
  std::size_t most_links_ = 0;              ///< In a share.
  std::vector<Workspace> workspaces_;
};

}  // namespace oncoloom::vnn
