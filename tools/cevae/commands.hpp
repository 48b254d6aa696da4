#pragma once

#include "oncoloom/cli/tool.hpp"

namespace oncoloom::cevae {

void add_activity(cli::Tool& tool);
void add_estimate(cli::Tool& tool);
void add_hits(cli::Tool& tool);
void add_tables(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

}  // namespace oncoloom::cevae
