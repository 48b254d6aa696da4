#pragma once

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::learn {

/// Embeds `nodes` nodes (64 x nodes) from `walks`, one a row, by SkipGram with word2vec's settings:
/// a window of up to 5, five negatives drawn by frequency to the power 0.75, and five epochs with the
/// rate falling from 0.025 to 0.0001.
[[nodiscard]] Matrix<double> skipgram(const Matrix<Index>& walks, std::size_t nodes, Random& random,
                                      Monitor& monitor);

}  // namespace oncoloom::learn
