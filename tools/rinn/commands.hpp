#pragma once

#include "oncoloom/cli/tool.hpp"

namespace oncoloom::rinn {

void add_train(cli::Tool& tool);
void add_predict(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

}  // namespace oncoloom::rinn
