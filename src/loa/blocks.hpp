#pragma once

#include "loa/study.hpp"

namespace oncoloom::loa {

/// The rows of a module, each list ascending. Only a pair of blocks has a second.
struct Members {
  Indices first;
  Indices second;
};

/// The gene's few blocks and pairs of blocks that best explain the training half's labels, best first.
/// Throws InputError for a gene that would take too long.
[[nodiscard]] std::vector<Members> find_blocks(const GeneData& gene, const Half& training, Monitor& monitor);

}  // namespace oncoloom::loa
