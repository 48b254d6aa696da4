#pragma once

#include "oncoloom/cli/tool.hpp"
#include "oncoloom/core/ontology.hpp"

namespace oncoloom::vnn {

void add_train(cli::Tool& tool, bool prune);
void add_predict(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

/// The flags that name cell lines and drugs, as labelled tables or in DrugCell's indexed files.
void add_table_flags(cli::Command& command);
[[nodiscard]] BinaryTable read_genotypes(const cli::Context& context, const Responses& pairs);
[[nodiscard]] BinaryTable read_fingerprints(const cli::Context& context, const Responses& pairs);

/// In DrugCell's format, under a header.
void write_ontology(io::TsvWriter& out, const OntologyLinks& links);

}  // namespace oncoloom::vnn
