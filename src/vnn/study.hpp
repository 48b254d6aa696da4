#pragma once

#include "vnn/validation.hpp"

namespace oncoloom::vnn {

/// A model, and what was learnt within its training rows.
struct Study {
  Archive model;
  std::vector<PathPoint> path;
  std::vector<Score> new_cells;
};

[[nodiscard]] inline std::string network_name(const Options& options) {
  return options.rounds > 0 ? "pruned" : "unpruned";
}

/// Chooses the size, trains on all of `rows`, and checks the survivors on held-out cell lines.
[[nodiscard]] Study study(const Screen& screen, const Indices& rows, const Options& options,
                          run::Scheduler& scheduler);

}  // namespace oncoloom::vnn
