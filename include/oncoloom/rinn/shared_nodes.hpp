#pragma once

#include <vector>

#include "oncoloom/core/random.hpp"
#include "oncoloom/rinn/graph.hpp"

namespace oncoloom::rinn {

struct SharedNodeOptions {
  Cut cut;  ///< Sets each model's threshold from all the chosen genes; pathways and controls keep it.
  std::size_t controls = 1000;
  /// Draw for each gene a control about as often altered. Drivers are common, and common alterations get
  /// larger weights, so controls drawn evenly share fewer nodes whatever they do.
  bool match_frequency = true;
};

/// Two or more genes of a pathway that are exactly the ones above some hidden unit.
struct SharedNode {
  Index pathway = 0;
  Indices genes;
  std::size_t models = 0;  ///< That have such a unit.
  /// For a control, the most models that share a label of this size within it.
  double control_mean = 0;
  double control_sd = 0;
  double p = 1;  ///< The share of controls that reach `models`, with the pathway itself counted in.
  double q = 1;
  /// The mean carriers of the pathway's genes and of its controls', if they are matched.
  double carriers = not_available;
  double control_carriers = not_available;
};

struct SharedNodes {
  std::vector<SharedNode> labels;  ///< By p, and then by models.
  std::vector<double> thresholds;  ///< By model.
};

/// Controls are sets of the pathway's size, from the alterations in no pathway.
/// Throws InputError if there are too few of those.
[[nodiscard]] SharedNodes find_shared_nodes(const Ensemble& ensemble, const SharedNodeOptions& options,
                                            Random random);

}  // namespace oncoloom::rinn
