#pragma once

#include <span>
#include <vector>

#include "oncoloom/cae/select.hpp"
#include "oncoloom/core/overlap.hpp"

/// The paper's analyses of many runs. A system is the first so many runs, and its top lists go by the
/// networks' votes, before any refinement.
namespace oncoloom::cae {

struct TopList {
  std::size_t runs = 0;
  std::size_t distinct = 0;  ///< The features that any run of the system chose.
  std::size_t top = 0;
  Indices features;  ///< At most `top`, most frequent first.
  Indices counts;    ///< Of each of those.
};

/// For the systems of 10, 20, 40, 60, 80, 100, 120 and all runs: the top 10, 20, 40, 60, 80 and 100, as far
/// as the nodes reach, and the top k.
[[nodiscard]] std::vector<TopList> top_lists(std::span<const Run> runs, const Options& options,
                                             std::size_t features);

struct Union {
  std::size_t top = 0;
  Indices features;  ///< Most often chosen first.
  Indices systems;   ///< For each, how many lists have it.
  Indices votes;     ///< For each, how many runs of the largest of those systems chose it.
};
/// For each length, the union of the lists of the systems of up to 100 runs.
[[nodiscard]] std::vector<Union> unions_of(const std::vector<TopList>& lists, std::span<const Run> runs,
                                           std::size_t features);

/// Shares of k features that two panels have in common.
struct Stability {
  std::size_t runs = 0;
  double votes_with_all = 0;  ///< The top k of this many runs, with that of all the runs.
  /// Between this many runs and the next as many: what another seed would share. NaN past half the runs.
  double votes_replicated = not_available;
  double refined_replicated = not_available;
};
[[nodiscard]] std::vector<Stability> stability_curve(std::span<const Run> runs, const Options& options);

}  // namespace oncoloom::cae
