#include "oncoloom/rinn/ensemble.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"

namespace oncoloom::rinn {

Ensemble::Ensemble(std::vector<Archive> trained, const std::vector<GeneSet>& sets, Monitor& monitor)
    : models(std::move(trained)),
      inputs(models.front().list("inputs")),
      outputs(models.front().list("outputs")),
      pathways_of(inputs.size()) {
  for (const Archive& model : models) {
    check_model(model);
    if (model.list("inputs") != inputs || model.list("outputs") != outputs) {
      throw InputError(
          fmt::format("{} has other alterations or genes than {}", model.source, models.front().source),
          "give models that were trained on the same tables");
    }
  }
  if (!sets.empty()) {
    std::vector<GeneSet> by_name = sets;
    std::ranges::stable_sort(by_name, {}, &GeneSet::name);
    pathways = match_sets(inputs, by_name, "the model", monitor);
  }
  for (Index set = 0; set < pathways.names.size(); ++set) {
    std::ranges::sort(pathways.positions[set]);
    for (const Index input : pathways.positions[set]) pathways_of[input].push_back(set);
  }
  chosen =
      indices_where(inputs.size(), [&](Index input) { return sets.empty() || !pathways_of[input].empty(); });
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

}  // namespace oncoloom::rinn
