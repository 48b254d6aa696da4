#pragma once

#include "oncoloom/cli/tool.hpp"

namespace oncoloom::cohort {

void add_matrix(cli::Tool& tool);
void add_sga(cli::Tool& tool);
void add_deg(cli::Tool& tool);
void add_join(cli::Tool& tool);

struct Calls;
/// Writes the main table, with NA for what is unknown.
void write_calls(cli::Context& context, const Calls& calls);

}  // namespace oncoloom::cohort
