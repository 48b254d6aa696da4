#pragma once

#include "oncoloom/cli/tool.hpp"

namespace oncoloom::loa {

void add_modules(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

}  // namespace oncoloom::loa
