#pragma once

#include "oncoloom/io/genotypes.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::loa {

/// A stratum for each of `columns`, which are samples of the genotypes: k-means groups on four principal
/// components of the common, weakly linked variants.
/// Throws InputError if too few such variants exist for the components to mean ancestry.
[[nodiscard]] Indices infer_strata(const io::Genotypes& genotypes, const Indices& columns,
                                   run::Scheduler& scheduler);

}  // namespace oncoloom::loa
