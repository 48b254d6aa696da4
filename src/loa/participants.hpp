#pragma once

#include "oncoloom/loa/modules.hpp"

namespace oncoloom::loa {

/// The genotyped samples with a phenotype and a stratum. `strata` receives the strata's names.
[[nodiscard]] Participants enrol(const io::Genotypes& genotypes, const Sheet& phenotypes,
                                 const Options& options, run::Scheduler& scheduler, Names& strata);

}  // namespace oncoloom::loa
