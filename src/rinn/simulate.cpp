#include "oncoloom/rinn/simulate.hpp"

#include <algorithm>
#include <set>

namespace oncoloom::rinn {
namespace {

/// The pathway above each one, which comes earlier, or `absent`.
Indices plant_parents(const SimulationOptions& options, Random random) {
  Indices parents(options.pathways, absent);
  for (Index k = 1; k < parents.size(); ++k) {
    if (options.topology == Topology::pairs && k % 2 == 1) parents[k] = k - 1;
    if (options.topology == Topology::hubs && k % 3 != 0) parents[k] = k - k % 3;
    if (options.topology == Topology::tree && k % 3 != 0) parents[k] = random.below(k);
  }
  return parents;
}

/// Without the pathways that no alteration reaches or that reach no gene, of which the data hold no trace.
void drop_idle_pathways(const Names& pathways, std::vector<Simulation::Edge>& edges) {
  for (std::size_t before = 0; before != edges.size();) {
    before = edges.size();
    std::set<std::string> entered;
    std::set<std::string> left;
    for (const auto& [from, to] : edges) {
      left.insert(from);
      entered.insert(to);
    }
    const auto is_idle = [&](const std::string& name) {
      return std::ranges::binary_search(pathways, name) && !(entered.contains(name) && left.contains(name));
    };
    std::erase_if(edges, [&](const auto& edge) { return is_idle(edge.from) || is_idle(edge.to); });
  }
}

}  // namespace

Simulation simulate(const SimulationOptions& options, Random random) {
  const Names samples = numbered_names("tumour", options.samples);
  const Names pathways = numbered_names("pathway", options.pathways);
  Names inputs = numbered_names("sga", options.inputs);
  std::ranges::copy(numbered_names("passenger", options.passengers), std::back_inserter(inputs));
  Simulation made{{{"sga", samples, inputs}, BitMatrix(options.samples, inputs.size())},
                  {{"deg", samples, numbered_names("deg", options.outputs)},
                   BitMatrix(options.samples, options.outputs)}};
  const Indices parents = plant_parents(options, random.derive("topology"));
  const Indices with_genes = indices_where(pathways.size(), [&](Index k) {
    return options.topology != Topology::hubs || k % 3 != 0 || k + 2 >= pathways.size();
  });
  const auto pathway_of_gene = [&](std::size_t j) { return with_genes[j % with_genes.size()]; };

  for (std::size_t j = 0; j < options.inputs; ++j) {
    made.truth.push_back({inputs[j], pathways[j % pathways.size()]});
    if (j < pathways.size()) made.pathways.push_back({pathways[j]});
    made.pathways[j % pathways.size()].genes.push_back(inputs[j]);
  }
  for (std::size_t k = 0; k < pathways.size(); ++k) {
    if (parents[k] != absent) made.truth.push_back({pathways[parents[k]], pathways[k]});
  }
  for (std::size_t j = 0; j < options.outputs; ++j) {
    made.truth.push_back({pathways[pathway_of_gene(j)], made.deg.features[j]});
  }
  drop_idle_pathways(pathways, made.truth);

  // About a third of the tumours have an alteration in any one pathway.
  const double rate =
      std::min(0.3, 0.4 * static_cast<double>(options.pathways) / static_cast<double>(options.inputs));
  for (std::size_t i = 0; i < options.samples; ++i) {
    std::vector<bool> disturbed(pathways.size());
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      if (!random.chance(rate)) continue;
      made.sga.values.set(i, j);
      if (j < options.inputs) disturbed[j % pathways.size()] = true;
    }
    for (std::size_t k = 0; k < pathways.size(); ++k) {
      if (parents[k] != absent && disturbed[parents[k]]) disturbed[k] = true;
    }
    for (std::size_t j = 0; j < options.outputs; ++j) {
      if (random.chance(disturbed[pathway_of_gene(j)] ? 1 - options.noise : options.noise)) {
        made.deg.values.set(i, j);
      }
    }
  }
  return made;
}

}  // namespace oncoloom::rinn
