#pragma once

#include "oncoloom/cevae/estimate.hpp"
#include "oncoloom/cli/context.hpp"

namespace oncoloom::cevae {

/// The report has boxes of the samples' values for so many of an outcome's first genes.
inline constexpr std::size_t genes_boxed = 6;

/// The report and the tables of `estimate`. With `treats`, they speak of a treatment and not of genes.
void write_estimates(const std::vector<Outcome>& outcomes, bool treats, cli::Context& context);

}  // namespace oncoloom::cevae
