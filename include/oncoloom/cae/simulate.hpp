#pragma once

#include "oncoloom/core/random.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::cae {

struct SimulationOptions {
  std::size_t samples = 1000;
  std::size_t features = 300;
  std::size_t factors = 10;
};

struct Simulation {
  Table<float> matrix;
  Names labels;  ///< For each sample, its strongest factor.
  Names factors;
  Names markers;  ///< For each factor: together they are the best panel.
};

/// Each feature is one hidden factor plus noise. One marker of each factor has almost none.
[[nodiscard]] Simulation simulate(const SimulationOptions& options, Random random);

}  // namespace oncoloom::cae
