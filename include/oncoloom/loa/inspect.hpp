#pragma once

#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/loa/modules.hpp"

namespace oncoloom::loa {

/// The steps by which one approach divides one gene.
struct Inspection {
  std::string gene;
  Indices variants;          ///< Of the genotypes: those that were used.
  std::vector<bool> of_ref;  ///< For each, whether it is REF that is counted.
  Indices cases;             ///< For each, its carriers in the training half.
  Indices controls;
  Matrix<float> node_loa;  ///< Variants with the same training carriers share a node.
  Indices node_of;
  Matrix<double> embedding;  ///< Dimensions x variants.
  std::vector<Merge> tree;   ///< Of the variants.
  Indices modules;           ///< For each variant, from 0.

  [[nodiscard]] float loa(std::size_t a, std::size_t b) const { return node_loa(node_of[a], node_of[b]); }
};

/// With the same options and seed, the modules are those of find_modules(). The selection is of one gene, and
/// the approach one of the three that use the network.
[[nodiscard]] Inspection inspect(const Cohort& cohort, const Selection& selection, Approach approach,
                                 const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::loa
