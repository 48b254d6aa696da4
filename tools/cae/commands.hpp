#pragma once

#include "oncoloom/cli/tool.hpp"

namespace oncoloom::cae {

void add_select(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

}  // namespace oncoloom::cae
