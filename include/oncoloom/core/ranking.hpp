#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom {

/// The `most` of `candidates` with the largest values, largest first and without NaN. Ties keep their order,
/// so candidates in name order give a result that no file's order changes.
template <class T>
[[nodiscard]] Indices largest(const std::vector<T>& values, std::size_t most, Indices candidates) {
  std::erase_if(candidates, [&](Index i) { return std::isnan(values[i]); });
  std::ranges::stable_sort(candidates, std::greater(), [&](Index i) { return values[i]; });
  candidates.resize(std::min(most, candidates.size()));
  return candidates;
}

template <class T>
[[nodiscard]] Indices largest(const std::vector<T>& values, std::size_t most) {
  return largest(values, most, all_indices(values.size()));
}

}  // namespace oncoloom
