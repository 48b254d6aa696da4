#pragma once

#include "oncoloom/vnn/compare.hpp"
#include "vnn/screen.hpp"

namespace oncoloom::vnn {

/// Trains the pruned network, or else a rival, on the kept rows, and predicts the held ones.
/// The result has the array "predicted", the list "genes", and the numbers "terms", "parameters" and
/// "seconds".
[[nodiscard]] Archive run_contestant(std::optional<Rival> rival, const Screen& screen,
                                     const learn::Split& rows, Split split, const CompareOptions& options,
                                     run::Unit& unit);

/// About the memory of the largest.
[[nodiscard]] double contestant_bytes(const Screen& screen, const CompareOptions& options);

}  // namespace oncoloom::vnn
