#pragma once

#include "oncoloom/core/ontology.hpp"
#include "oncoloom/io/drugs.hpp"

namespace oncoloom::vnn {

/// Two drugs that hit parallel subsystems: different genes in terms of which neither is above the other.
struct Combination {
  struct Arm {
    Index drug = 0;  ///< Among the targets given.
    Index gene = 0;
    Index term = 0;
  };
  Arm first;
  Arm second;
  Index ancestor = 0;       ///< The smallest term above both. Of a pair's routes, this is the closest.
  Index measured = absent;  ///< Among a SynergyCheck's pairs.
};

/// `ontology` is as by_gene() gives it, and `targets` has each drug's genes, with the drugs in name order.
/// The pairs with the smallest ancestors come first. Drugs without a target in the ontology are reported.
[[nodiscard]] std::vector<Combination> combinations(const Ontology& ontology,
                                                    const std::vector<GeneSet>& targets, Monitor& monitor);

/// The measured pairs of drugs that have targets.
struct SynergyCheck {
  Indices measurements;
  Matrix<double> means;  ///< Pairs x scores.
  /// The first score's means, apart for the pairs that are proposed.
  std::vector<double> proposed;
  std::vector<double> others;
  double p = not_available;  ///< Mann and Whitney's, two-sided.
};

/// Says which of `pairs` were measured. Drugs match in either order, whatever their case, spaces and hyphens.
SynergyCheck join_synergy(std::vector<Combination>& pairs, const std::vector<GeneSet>& targets,
                          const io::Synergy& synergy, Monitor& monitor);

}  // namespace oncoloom::vnn
