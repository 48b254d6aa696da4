#pragma once

#include "oncoloom/core/random.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {

struct SimulationOptions {
  std::size_t cells = 600;
  std::size_t drugs = 24;
  std::size_t pathways = 24;  ///< Leaf terms, of eight genes each.
  std::size_t drivers = 3;    ///< How many of them affect the response.
};

struct Simulation {
  Inputs inputs;
  OntologyLinks truth;  ///< The driving terms and their genes.
};

/// A three-level ontology and a full screen. A drug's fingerprint sets its potency and shows which
/// driving pathway it targets; a mutation in that pathway lowers the response.
[[nodiscard]] Simulation simulate(const SimulationOptions& options, Random random);

}  // namespace oncoloom::vnn
