#pragma once

#include "oncoloom/cevae/estimate.hpp"
#include "oncoloom/cli/context.hpp"

namespace oncoloom::cevae {

/// The report and the tables of `estimate`. With `treats`, they speak of a treatment and not of genes.
void write_estimates(const std::vector<Outcome>& outcomes, bool treats, cli::Context& context);

}  // namespace oncoloom::cevae
