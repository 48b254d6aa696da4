#pragma once

#include <vector>

#include "oncoloom/core/features.hpp"
#include "oncoloom/rinn/model.hpp"

namespace oncoloom::rinn {

/// Networks that were trained on the same features, best first, and the alterations to read from them.
struct Ensemble {
  /// With no `sets`, every alteration is chosen. Throws InputError if the models' features differ.
  Ensemble(std::vector<Archive> trained, const std::vector<GeneSet>& sets, Monitor& monitor);

  /// How many training samples have each input. Throws InputError for a model of format 1.
  [[nodiscard]] Indices carriers() const;

  std::vector<Archive> models;
  Names inputs;
  Names outputs;
  Indices chosen;  ///< Among the inputs, ascending.
  SetMembers pathways;
  std::vector<Indices> pathways_of;  ///< For each input, those that hold it.
};

}  // namespace oncoloom::rinn
