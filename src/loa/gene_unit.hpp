#pragma once

#include "loa/genes.hpp"
#include "oncoloom/loa/modules.hpp"

/// One gene's analysis, as a unit of work.
namespace oncoloom::loa {

[[nodiscard]] Archive analyse_gene(const Gene& gene, const io::Genotypes& genotypes,
                                   const std::array<Half, 2>& halves, const Options& options,
                                   run::Unit& unit);

/// What the units left out.
struct Omissions {
  Names poorly_called;
  Names too_rare;
  Names too_large;  ///< Genes.
};

/// Appends the modules of a unit's result.
void read_gene(const Archive& unit, const Gene& gene, const io::Genotypes& genotypes, const Options& options,
               Result& result, Omissions& omissions);

}  // namespace oncoloom::loa
