#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/random.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::rinn {

struct SimulationOptions {
  std::size_t samples = 2000;
  std::size_t inputs = 40;
  std::size_t outputs = 120;
  std::size_t pathways = 8;
};

struct Simulation {
  struct Edge {
    std::string from;
    std::string to;
  };
  BinaryTable sga;
  BinaryTable deg;
  std::vector<Edge> truth;
};

/// Each input belongs to one hidden pathway, and each odd pathway lies upstream of the next. A pathway is
/// disturbed if an input of its own or above it is altered; its genes then change with probability 0.8, not
/// 0.2.
[[nodiscard]] Simulation simulate(const SimulationOptions& options, Random random);

}  // namespace oncoloom::rinn
