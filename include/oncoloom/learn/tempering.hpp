#pragma once

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::learn {

/// Searches beyond `start` for the best set of its size, by parallel tempering: copies of the set swap
/// features at random, the hotter ones accepting larger rises in error, and good sets sink to the cold end.
/// It stops before the last of the `rounds` if the same best set keeps coming back.
[[nodiscard]] Subset temper(const Gram& gram, const Subset& start, std::size_t rounds, Random& random,
                            Monitor& monitor);

}  // namespace oncoloom::learn
