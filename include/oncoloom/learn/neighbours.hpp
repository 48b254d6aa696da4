#pragma once

#include "oncoloom/core/bit_matrix.hpp"

namespace oncoloom::learn {

enum class Metric : unsigned char { euclidean, jaccard };

/// queries x labels: the share of each query's k nearest `points` that have each label. Distances between
/// 0/1 rows often tie, and the points tied for the last places share them, so no order matters.
/// Two empty rows are at Jaccard distance zero.
[[nodiscard]] Matrix<float> neighbour_votes(const BitMatrix& points, const BitMatrix& labels,
                                            const BitMatrix& queries, Metric metric, std::size_t k);

}  // namespace oncoloom::learn
