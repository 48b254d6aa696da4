#pragma once

#include <vector>

#include "oncoloom/core/random.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::cevae {

struct SimulationOptions {
  std::size_t samples = 500;
  std::size_t proxies = 200;
  double effect = 0.5;
  double confounding = 1;     ///< The hidden variable's effect on the outcome.
  double driver_logit = -1;   ///< Of the driver's rate where that variable is zero; -4 makes it rare.
  double proxy_strength = 1;  ///< Its mean effect on a passenger's logit. At zero nothing reveals it.
};

struct Simulation {
  BinaryTable mutations;  ///< "driver", and then the passengers.
  Table<double> outcome;
  Table<double> expression;  ///< Half of its genes follow the outcome.
  GeneSet pathway;
};

/// A hidden normal variable raises the rate of every mutation, and the outcome. Only the gene "driver"
/// has an effect of its own.
[[nodiscard]] Simulation simulate(const SimulationOptions& options, Random random);

}  // namespace oncoloom::cevae
