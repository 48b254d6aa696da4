#pragma once

#include "oncoloom/cli/tool.hpp"
#include "oncoloom/loa/model.hpp"

namespace oncoloom::loa {

void add_modules(cli::Tool& tool);
void add_network(cli::Tool& tool);
void add_score(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

/// The findings and figures of `modules`.
void report_modules(const Result& result, const io::Variants& variants, cli::Context& context);

/// Such as "TP53_blocks_1", with no character that regenie or a shell would split at.
[[nodiscard]] std::string module_name(const std::string& gene, const Definition& module);

/// Writes four cells: the id, chromosome and position, and the allele that is counted.
void describe(const io::Variant& variant, bool of_ref, io::TsvWriter& out);

}  // namespace oncoloom::loa
