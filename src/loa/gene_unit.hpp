#pragma once

#include "loa/study.hpp"

/// One gene's analysis, as a unit of work.
namespace oncoloom::loa {

[[nodiscard]] Archive analyse_gene(const Gene& gene, const Study& study, run::Unit& unit);

/// The most that analyse_gene() holds at once.
[[nodiscard]] double bytes_needed(const Gene& gene, const Study& study);

/// What is gathered over all genes: the held-out statistics of single variants, and what was left out.
struct Tally {
  std::vector<double> chi_squares;
  std::size_t used = 0;  ///< Variants.
  std::size_t modules = 0;
  Indices poorly_called;
  Indices too_rare;
  Names too_large;  ///< Genes.
};

[[nodiscard]] GeneModules read_gene(const Archive& unit, const Gene& gene, const Options& options,
                                    Tally& tally);

}  // namespace oncoloom::loa
