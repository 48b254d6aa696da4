#pragma once

#include <vector>

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/core/monitor.hpp"

/// Unsupervised scores of features, by how well they keep each sample's five nearest neighbours near.
/// The data are samples x features, centred; a higher score is better.
namespace oncoloom::learn {

/// Multi-cluster feature selection: least-angle regression with `count` features on each of the neighbour
/// graph's leading spectral vectors. A feature scores its largest absolute coefficient.
[[nodiscard]] std::vector<double> mcfs_scores(compute::View centred, std::size_t clusters, std::size_t count,
                                              Monitor& monitor);

/// Unsupervised discriminative feature selection, with gamma = 0.1. Its cost is cubic in the features.
[[nodiscard]] std::vector<double> udfs_scores(const Matrix<float>& centred, std::size_t clusters,
                                              Monitor& monitor);

}  // namespace oncoloom::learn
