#include "oncoloom/rinn/ensemble.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"

namespace oncoloom::rinn {

Ensemble::Ensemble(std::vector<Archive> trained, const std::vector<GeneSet>& sets, Monitor& monitor)
    : models(std::move(trained)),
      inputs(models.front().list("inputs")),
      outputs(models.front().list("outputs")) {
  for (const Archive& model : models) {
    if (model.list("inputs") != inputs || model.list("outputs") != outputs) {
      throw InputError(
          fmt::format("{} has other alterations or genes than {}", model.source, models.front().source),
          "give models that were trained on the same tables");
    }
  }
  std::vector<bool> listed(inputs.size(), sets.empty());
  if (!sets.empty()) {
    std::vector<GeneSet> by_name = sets;
    std::ranges::stable_sort(by_name, {}, &GeneSet::name);
    pathways = match_sets(inputs, by_name, "the model", monitor);
  }
  for (Indices& members : pathways.positions) {
    std::ranges::sort(members);
    for (const Index input : members) listed[input] = true;
  }
  chosen = indices_where(inputs.size(), [&](Index input) { return listed[input]; });
  monitor.note(fmt::format("reading {} alterations in {} model{}", chosen.size(), models.size(),
                           models.size() == 1 ? "" : "s"));
}

Indices Ensemble::carriers() const {
  for (const Archive& model : models) {
    if (model.arrays.contains("carriers")) continue;
    throw InputError(model.source + ": a model of format 1 holds nothing about its alterations' carriers",
                     "train it again, or read it with --preset paper, which needs none");
  }
  const auto counts = models.front().array<Index>("carriers", 1, inputs.size()).flat();
  return {counts.begin(), counts.end()};
}

Names Ensemble::pathways_of(Index input) const {
  return pick(pathways.names, indices_where(pathways.names.size(), [&](Index set) {
                return std::ranges::binary_search(pathways.positions[set], input);
              }));
}

}  // namespace oncoloom::rinn
