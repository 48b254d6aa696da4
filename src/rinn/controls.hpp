#pragma once

#include <map>

#include "oncoloom/core/random.hpp"
#include "oncoloom/rinn/ensemble.hpp"

/// Random sets of alterations, to set beside a pathway.
namespace oncoloom::rinn {

/// The alterations in no pathway. Throws InputError if a pathway has more genes than that.
class ControlPool {
 public:
  ControlPool(const Ensemble& ensemble, bool match_frequency);

  /// Of every input; empty without matching.
  [[nodiscard]] const Indices& carriers() const { return carriers_; }
  [[nodiscard]] const Indices& all() const { return all_; }
  /// With matching: enough of them for any pathway, from the nearest in frequency to one of its genes.
  [[nodiscard]] const Indices& like(Index gene) const { return by_count_.at(carriers_[gene]); }

 private:
  Indices carriers_;
  Indices all_;
  std::map<Index, Indices> by_count_;
};

/// Draws sets like one pathway.
class Controls {
 public:
  Controls(const ControlPool& pool, const Indices& genes);

  /// For each gene, one of the ten nearest in frequency that are not yet taken; without matching, any.
  [[nodiscard]] Indices draw(Random& random);

 private:
  /// The candidates of the genes with one frequency.
  struct Queue {
    const Indices* candidates;
    std::size_t taken = 0;  ///< So many of the first are.
  };

  std::size_t size_;
  std::size_t pool_size_;
  Indices unmatched_;
  std::vector<Queue> queues_;
  Indices queue_of_;  ///< By gene.
  std::vector<bool> is_taken_;
};

}  // namespace oncoloom::rinn
