#pragma once

#include <span>

#include "cae/problem.hpp"
#include "oncoloom/cae/select.hpp"

namespace oncoloom::cae {

/// Trains a network and refines its panel, as a unit of work.
[[nodiscard]] Archive do_run(const Problem& problem, const Options& options, run::Unit& unit);
/// What do_run() gave, for a cohort with so many features.
[[nodiscard]] std::vector<Run> read_runs(std::span<const Archive> units, std::size_t features);

/// The k most often chosen. Greedy selection fills any gap.
[[nodiscard]] Indices voted_panel(const Problem& problem, std::span<const Run> runs, std::size_t k);
/// That, or with refinement the best run's panel.
[[nodiscard]] Indices final_panel(const Problem& problem, std::span<const Run> runs, const Options& options);

/// Warns of runs whose selector did not settle, where that can change the panel.
void warn_of_unsettled(std::span<const Run> runs, const Options& options, Monitor& monitor);

}  // namespace oncoloom::cae
