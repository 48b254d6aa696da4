#pragma once

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::learn {

/// Embeds the rows of `centred` in two dimensions (2 x rows), with scikit-learn's settings: perplexity 30
/// over 90 neighbours, a start from principal components, and 1,000 steps, of which 250 exaggerate by 12.
/// Only finding the neighbours takes time that grows with the square of the rows.
[[nodiscard]] Matrix<float> tsne(const Matrix<float>& centred, Monitor& monitor);

}  // namespace oncoloom::learn
