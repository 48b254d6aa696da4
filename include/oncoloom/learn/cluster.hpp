#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/merge.hpp"
#include "oncoloom/core/random.hpp"

/// Clustering. Points are the columns of a dimensions x points matrix, and point i stands for counts[i]
/// coincident ones.
namespace oncoloom::learn {

/// Ward's tree, lowest merge first, by the nearest-neighbour chain in linear memory.
[[nodiscard]] std::vector<Merge> ward_tree(const Matrix<double>& points, std::span<const double> counts);

/// The tree of average linkage, lowest merge first, from all the distances between points.
[[nodiscard]] std::vector<Merge> average_tree(Matrix<double> distances);

/// Each point's cluster when the tree is cut into `clusters`, numbered by their first points.
[[nodiscard]] Indices cut_tree(std::span<const Merge> tree, std::size_t clusters);

/// The cut of Ward's tree into 2 to `max_clusters` with the best mean silhouette; the smaller on a tie.
/// Coincident points are never parted, so there may be only one cluster.
[[nodiscard]] Indices silhouette_clusters(const Matrix<double>& points, std::span<const double> counts,
                                          std::size_t max_clusters);

/// The best of several runs of Lloyd's algorithm from k-means++ starts. A cluster may be empty.
[[nodiscard]] Indices k_means(const Matrix<double>& points, std::size_t clusters, Random random);

}  // namespace oncoloom::learn
