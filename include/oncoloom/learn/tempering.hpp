#pragma once

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/learn/search.hpp"

namespace oncoloom::learn {

/// Searches beyond `start` for the best set of its size, by parallel tempering: copies of the set swap
/// features at random, the hotter ones accepting larger rises in error, and good sets sink to the cold end.
/// It stops before the last of the `rounds` if the same best set keeps coming back.
[[nodiscard]] Selected temper(const Gram& gram, const Indices& start, std::size_t rounds, Random& random,
                              Monitor& monitor);

/// About the memory that this takes, for a set of `size` among so many features of so many samples.
[[nodiscard]] double tempering_bytes(std::size_t size, std::size_t samples, std::size_t features);

}  // namespace oncoloom::learn
