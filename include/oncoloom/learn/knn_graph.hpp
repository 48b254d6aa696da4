#pragma once

#include "oncoloom/compute/buffer.hpp"

namespace oncoloom::learn {

/// For each row, its neighbours, nearest first.
struct KnnGraph {
  Matrix<Index> rows;
  Matrix<float> squared_distances;
};

/// Each row's `count` nearest other rows by Euclidean distance, or all the others if there are fewer.
/// Every pair is compared, by its dot product, so the columns should be centred.
[[nodiscard]] KnnGraph knn_graph(compute::View points, std::size_t count);

}  // namespace oncoloom::learn
