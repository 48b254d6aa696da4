#pragma once

#include <span>

#include "cae/problem.hpp"
#include "oncoloom/cae/select.hpp"

namespace oncoloom::cae {

/// What ends the id of a unit that is a run, for runs numbered from zero.
[[nodiscard]] std::string run_id(std::size_t number);
/// About the memory of a run on training rows of this shape. Throws UsageError if it would take too long.
[[nodiscard]] double run_bytes(std::size_t rows, std::size_t features, const Options& options);
/// What each of the `units` of one of several Problems adds by holding it, as two are held between them.
[[nodiscard]] double share_of_problem(const learn::Split& split, std::size_t features, const Options& options,
                                      std::size_t units);

/// Trains a network and refines its panel, as a unit of work.
[[nodiscard]] Archive do_run(const Problem& problem, const Options& options, run::Unit& unit);
/// What do_run() gave, for a cohort with so many features.
[[nodiscard]] std::vector<Run> read_runs(std::span<const Archive> units, std::size_t features);

/// The k most often chosen. Greedy selection fills any gap.
[[nodiscard]] Indices voted_panel(const Problem& problem, std::span<const Run> runs, std::size_t k);
/// The best refined run's panel, most frequent first.
[[nodiscard]] Indices refined_panel(std::span<const Run> runs, std::size_t features);
/// Whichever of those the options ask for.
[[nodiscard]] Indices final_panel(const Problem& problem, std::span<const Run> runs, const Options& options);

/// Warns of runs whose selector did not settle, where that can change the panel.
void warn_of_unsettled(std::span<const Run> runs, const Options& options, Monitor& monitor);

}  // namespace oncoloom::cae
