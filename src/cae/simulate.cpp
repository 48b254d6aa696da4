#include "oncoloom/cae/simulate.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/core/error.hpp"

namespace oncoloom::cae {

Simulation simulate(const SimulationOptions& options, Random random) {
  if (options.factors > options.features) throw UsageError("--factors cannot exceed --features");
  Simulation made{.matrix = {{"matrix", numbered_names("sample", options.samples),
                              numbered_names("gene", options.features)},
                             Matrix<float>(options.samples, options.features)},
                  .factors = numbered_names("factor", options.factors)};
  const Indices columns = random.permutation(options.features);
  made.markers = pick(made.matrix.features, std::span(columns).first(options.factors));
  std::vector<double> levels(options.factors);
  for (std::size_t i = 0; i < options.samples; ++i) {
    for (double& level : levels) level = random.normal();
    made.labels.push_back(made.factors[std::ranges::max_element(levels) - levels.begin()]);
    for (std::size_t j = 0; j < options.features; ++j) {
      const double value =
          6 + levels[j % options.factors] + (j < options.factors ? 0.1 : 0.8) * random.normal();
      made.matrix.values(i, columns[j]) = static_cast<float>(std::round(1000 * value) / 1000);
    }
  }
  return made;
}

}  // namespace oncoloom::cae
