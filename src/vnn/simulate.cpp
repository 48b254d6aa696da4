#include "oncoloom/vnn/simulate.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::vnn {
namespace {

constexpr std::size_t genes_each = 8;
constexpr std::size_t pathways_each = 4;
constexpr std::size_t random_bits = 64;

BinaryTable random_table(Labels labels, double rate, std::size_t first_col, Random& random) {
  BinaryTable table{std::move(labels)};
  table.values = BitMatrix(table.samples.size(), table.features.size());
  for (std::size_t i = 0; i < table.samples.size(); ++i) {
    for (std::size_t j = first_col; j < table.features.size(); ++j) {
      if (random.chance(rate)) table.values.set(i, j);
    }
  }
  return table;
}

}  // namespace

Simulation simulate(const SimulationOptions& options, Random random) {
  if (options.drivers > options.pathways) throw UsageError("--drivers cannot exceed --pathways");
  const std::size_t pairs = options.cells * options.drugs;
  if (pairs > max_pairs) throw UsageError(fmt::format("--cells times --drugs cannot exceed {}", max_pairs));
  require_memory(24 * static_cast<double>(pairs), fmt::format("a screen of {} pairs", pairs));
  const Names pathways = numbered_names("pathway", options.pathways);
  const Names processes = numbered_names("process", (options.pathways + pathways_each - 1) / pathways_each);
  const Names genes = numbered_names("gene", options.pathways * genes_each);
  Simulation made;
  Inputs& inputs = made.inputs;
  for (const auto& process : processes) inputs.ontology.children.push_back({"root", process});
  for (std::size_t k = 0; k < pathways.size(); ++k) {
    inputs.ontology.children.push_back({processes[k / pathways_each], pathways[k]});
  }
  for (std::size_t j = 0; j < genes.size(); ++j) {
    inputs.ontology.genes.push_back({pathways[j / genes_each], genes[j]});
  }
  Indices drivers = random.permutation(options.pathways);
  drivers.resize(options.drivers);
  for (const Index driver : drivers) {
    for (std::size_t j = 0; j < genes_each; ++j) {
      made.truth.genes.push_back(inputs.ontology.genes[driver * genes_each + j]);
    }
  }

  inputs.genotypes =
      random_table({"genotypes", numbered_names("cell", options.cells), genes}, 0.05, 0, random);
  BinaryTable& fingerprints =
      inputs.fingerprints.emplace(random_table({"fingerprints", numbered_names("drug", options.drugs),
                                                numbered_names("bit", drivers.size() + random_bits)},
                                               0.15, drivers.size(), random));
  inputs.responses = {.cell_names = inputs.genotypes.samples, .drug_names = fingerprints.samples};
  std::vector<double> potency(fingerprints.features.size());
  for (double& of_bit : potency) of_bit = 0.04 * random.normal();
  for (Index drug = 0; drug < options.drugs; ++drug) {
    const std::size_t target = drug % drivers.size();
    fingerprints.values.set(drug, target);
    double level = 0.85;
    for_each_one(fingerprints.values.row(drug), [&](Index bit) { level += potency[bit]; });
    for (Index cell = 0; cell < options.cells; ++cell) {
      bool hit = false;
      for (std::size_t j = 0; j < genes_each; ++j) {
        hit = hit || inputs.genotypes.values(cell, drivers[target] * genes_each + j);
      }
      inputs.responses.cells.push_back(cell);
      inputs.responses.drugs.push_back(drug);
      inputs.responses.responses.push_back(
          static_cast<float>(level - (hit ? 0.25 : 0) + 0.05 * random.normal()));
    }
  }
  return made;
}

}  // namespace oncoloom::vnn
