#pragma once

#include <optional>

#include "oncoloom/core/ontology.hpp"
#include "oncoloom/io/drugs.hpp"

namespace oncoloom::vnn {

/// Two drugs that hit parallel subsystems: different genes in terms of which neither is above the other.
struct Combination {
  struct Arm {
    Index drug = 0;  ///< Among the targets given.
    std::string gene;
    Index term = 0;
  };
  Arm first;
  Arm second;
  /// The smallest term above both, and the genes below it. Of a pair's routes, this is the closest.
  Index ancestor = 0;
  std::size_t ancestor_genes = 0;

  std::size_t measurements = 0;
  std::vector<double> synergy;  ///< The mean of each score over those.
};

/// `targets` has each drug's genes, with the drugs in name order. The pairs with the smallest ancestors
/// come first. Drugs without a target in the ontology are reported.
[[nodiscard]] std::vector<Combination> combinations(const Ontology& ontology,
                                                    const std::vector<GeneSet>& targets, Monitor& monitor);

/// The first score's mean for each measured pair of drugs that have targets.
struct SynergyCheck {
  std::vector<double> proposed;
  std::vector<double> others;
  double p = not_available;  ///< Mann and Whitney's, two-sided.
};

/// Fills in the measurements. Drugs match in either order, whatever their case, spaces and hyphens.
SynergyCheck join_synergy(std::vector<Combination>& pairs, const std::vector<GeneSet>& targets,
                          const io::Synergy& synergy, Monitor& monitor);

}  // namespace oncoloom::vnn
