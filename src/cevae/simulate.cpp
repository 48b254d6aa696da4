#include "oncoloom/cevae/simulate.hpp"

#include <cmath>

namespace oncoloom::cevae {

Simulation simulate(const SimulationOptions& options, Random random) {
  constexpr std::size_t pathway_size = 20;
  const Names samples = numbered_names("tumour", options.samples);
  Names genes = numbered_names("passenger", options.proxies);
  genes.insert(genes.begin(), "driver");
  const GeneSet pathway{"pathway", numbered_names("member", pathway_size)};
  Simulation made{{{"mutations", samples, genes}, BitMatrix(samples.size(), genes.size())},
                  {{"outcome", samples, {"outcome"}}, Matrix<double>(samples.size(), 1)},
                  {{"expression", samples, pathway.genes}, Matrix<double>(samples.size(), pathway_size)},
                  pathway};

  std::vector<double> intercepts{options.driver_logit};
  std::vector<double> slopes{1};
  for (std::size_t j = 0; j < options.proxies; ++j) {
    const double rate = random.uniform(0.02, 0.15);
    intercepts.push_back(std::log(rate / (1 - rate)));
    slopes.push_back(options.proxy_strength * random.uniform(0.5, 1.5));
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double hidden = random.normal();
    for (std::size_t j = 0; j < genes.size(); ++j) {
      if (random.chance_logit(intercepts[j] + slopes[j] * hidden)) made.mutations.values.set(i, j);
    }
    const double outcome =
        (made.mutations.values(i, 0) ? options.effect : 0) + options.confounding * hidden + random.normal();
    made.outcome.values(i, 0) = outcome;
    for (std::size_t j = 0; j < pathway_size; ++j) {
      made.expression.values(i, j) =
          std::round(std::exp2(10 + (j % 2 == 0 ? outcome / 2 : 0) + 0.3 * random.normal()));
    }
  }
  return made;
}

}  // namespace oncoloom::cevae
