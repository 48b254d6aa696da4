#pragma once

#include "cevae/cohort.hpp"

namespace oncoloom::cevae {

/// The doubly robust estimates for one gene and all of a cohort's outcomes, as a unit's result. It has
/// nothing for each sample, so that a scan's memory does not grow with genes x samples.
[[nodiscard]] Archive screen(const Cohort& cohort, Index gene, const run::Scheduler& scheduler);
[[nodiscard]] Contrast contrast_in(const Archive& screened, std::string gene);
[[nodiscard]] Estimate estimate_in(const Archive& screened, const Cohort& cohort, std::size_t outcome);

/// The same models again, for some `outcomes` or for none, with the propensities.
[[nodiscard]] Effects refit(const Cohort& cohort, Index gene, const Outcomes& outcomes,
                            const run::Scheduler& scheduler);

}  // namespace oncoloom::cevae
