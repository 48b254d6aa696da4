#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/random.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::rinn {

/// How the hidden pathways lead to each other.
enum class Topology : unsigned char {
  pairs,  ///< Each odd pathway lies above the next.
  hubs,   ///< Of each three, the first lies above the other two and has no genes of its own.
  tree,   ///< Two in three lie below an earlier one, drawn at random.
};

struct SimulationOptions {
  std::size_t samples = 2000;
  std::size_t inputs = 40;
  std::size_t passengers = 0;  ///< Further alterations, which do nothing.
  std::size_t outputs = 120;
  std::size_t pathways = 8;
  Topology topology = Topology::pairs;
  double noise = 0.2;  ///< The chance that a gene does the opposite of its pathway.
};

struct Simulation {
  struct Edge {
    std::string from;
    std::string to;
  };
  BinaryTable sga;
  BinaryTable deg;
  std::vector<Edge> truth;
  std::vector<GeneSet> pathways;  ///< Each one's own alterations.
};

/// Each input belongs to one hidden pathway, which is disturbed if an input of its own or above it is
/// altered.
[[nodiscard]] Simulation simulate(const SimulationOptions& options, Random random);

}  // namespace oncoloom::rinn
