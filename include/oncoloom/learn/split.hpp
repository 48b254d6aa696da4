#pragma once

#include <span>

#include "oncoloom/core/random.hpp"

namespace oncoloom::learn {

/// Both parts keep the order of the rows they came from.
struct Split {
  Indices kept;
  Indices held;
};

/// Holds out `share` of `rows`, to the nearest row, but never all. With `groups`, a label for each
/// of `rows`, every group gives its share.
[[nodiscard]] Split hold_out(const Indices& rows, double share, Random random,
                             std::span<const Index> groups = {});

/// A fold for each row, with every group spread evenly over the folds.
[[nodiscard]] Indices assign_folds(std::span<const Index> groups, std::size_t folds, Random random);

}  // namespace oncoloom::learn
