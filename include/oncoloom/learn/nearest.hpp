#pragma once

#include "oncoloom/compute/buffer.hpp"

namespace oncoloom::learn {

/// For each row, nearest first.
struct Nearest {
  Matrix<Index> rows;
  Matrix<float> squared_distances;
};

/// Each row's `count` nearest other rows by Euclidean distance, or all the others if there are fewer.
/// Distances come from dot products, so the columns should be centred.
[[nodiscard]] Nearest nearest_rows(compute::View points, std::size_t count);

}  // namespace oncoloom::learn
