#pragma once

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::loa {

/// A stratum for each of `columns`, which are samples of the genotypes: up to eight k-means groups on four
/// principal components of the common, weakly linked variants.
/// Throws InputError if too few such variants exist for the components to mean ancestry.
[[nodiscard]] Indices infer_strata(const io::Genotypes& genotypes, const Indices& columns, Random random,
                                   Monitor& monitor);

}  // namespace oncoloom::loa
