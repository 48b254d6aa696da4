#pragma once

#include <algorithm>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom {

/// How many of `second` are in `first`. Neither need be sorted.
[[nodiscard]] inline std::size_t count_shared(Indices first, const Indices& second) {
  std::ranges::sort(first);
  return std::ranges::count_if(second, [&](Index j) { return std::ranges::binary_search(first, j); });
}

}  // namespace oncoloom
