#include "oncoloom/rinn/simulate.hpp"

#include <algorithm>

namespace oncoloom::rinn {

Simulation simulate(const SimulationOptions& options, Random random) {
  const Names samples = numbered_names("tumour", options.samples);
  const Names pathways = numbered_names("pathway", options.pathways);
  Simulation made{
      {{"sga", samples, numbered_names("sga", options.inputs)}, BitMatrix(options.samples, options.inputs)},
      {{"deg", samples, numbered_names("deg", options.outputs)},
       BitMatrix(options.samples, options.outputs)}};
  for (std::size_t j = 0; j < options.inputs; ++j) {
    made.truth.push_back({made.sga.features[j], pathways[j % pathways.size()]});
  }
  for (std::size_t k = 1; k < pathways.size(); k += 2) made.truth.push_back({pathways[k - 1], pathways[k]});
  for (std::size_t j = 0; j < options.outputs; ++j) {
    made.truth.push_back({pathways[j % pathways.size()], made.deg.features[j]});
  }

  // About a third of the tumours have an alteration in any one pathway.
  const double rate =
      std::min(0.3, 0.4 * static_cast<double>(options.pathways) / static_cast<double>(options.inputs));
  for (std::size_t i = 0; i < options.samples; ++i) {
    std::vector<bool> disturbed(pathways.size());
    for (std::size_t j = 0; j < options.inputs; ++j) {
      if (!random.chance(rate)) continue;
      made.sga.values.set(i, j);
      disturbed[j % pathways.size()] = true;
    }
    for (std::size_t k = 1; k < pathways.size(); k += 2) disturbed[k] = disturbed[k] || disturbed[k - 1];
    for (std::size_t j = 0; j < options.outputs; ++j) {
      if (random.chance(disturbed[j % pathways.size()] ? 0.8 : 0.2)) made.deg.values.set(i, j);
    }
  }
  return made;
}

}  // namespace oncoloom::rinn
