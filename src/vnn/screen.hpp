#pragma once

#include "oncoloom/vnn/model.hpp"
#include "oncoloom/vnn/train.hpp"

namespace oncoloom::vnn {

/// The inputs joined by name, with their pairs split three ways.
struct Screen {
  Description description;
  Names cells;
  Names drugs;
  Data data;                    ///< Its responses are on the network's scale.
  std::vector<float> observed;  ///< The same, as given.
  Indices training;
  Indices validation;
  Indices test;
};

[[nodiscard]] Screen assemble(const Inputs& inputs, const Options& options, run::Scheduler& scheduler);

/// Trains, and prunes if the options have rounds. Returns the model.
[[nodiscard]] Archive fit(const Screen& screen, const Options& options, run::Unit& unit);

}  // namespace oncoloom::vnn
