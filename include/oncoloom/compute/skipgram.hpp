#pragma once

#include <array>
#include <span>

#include "oncoloom/compute/buffer.hpp"

namespace oncoloom::compute {

inline constexpr std::size_t skipgram_width = 64;
/// Pairs whose errors are all measured before any is stepped, as they would be by word2vec's threads.
inline constexpr std::size_t skipgram_batch = 8;

/// A row of the input vectors, the row of the output vectors that it should predict, and five that it should
/// not.
struct SkipgramPair {
  Index input = 0;
  std::array<Index, 6> targets{};
};

/// One step of SkipGram with negative sampling for each pair, in order. A negative that equals the
/// true target is skipped. Both matrices are nodes x skipgram_width.
void skipgram_steps(std::span<const SkipgramPair> pairs, float rate, View inputs, View outputs);

}  // namespace oncoloom::compute
