#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/random.hpp"
#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::loa {

struct SimulationOptions {
  std::size_t samples = 4000;
  std::size_t genes = 12;
  std::size_t variants = 120;  ///< In each gene.
  std::size_t planted = 3;     ///< Genes with a module that raises the risk.
  double odds_ratio = 4;
};

struct Simulation {
  struct Planted {
    std::string gene;
    Names variants;
  };
  Names samples;
  io::Variants variants;
  std::string bed;  ///< The bytes of a PLINK bed file.
  std::vector<io::GeneRegion> genes;
  Names ancestry;
  std::vector<bool> planted_trait;
  std::vector<bool> confounded_trait;  ///< Depends on ancestry alone.
  std::vector<Planted> truth;
};

/// Two ancestries, which differ in the frequency of every haplotype. A gene's variants lie in blocks of
/// ten that are mostly carried together, and 600 unlinked markers lie outside the genes.
[[nodiscard]] Simulation simulate(const SimulationOptions& options, Random random);

}  // namespace oncoloom::loa
