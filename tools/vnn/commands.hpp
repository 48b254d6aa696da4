#pragma once

#include <map>
#include <optional>

#include "oncoloom/cli/tool.hpp"
#include "oncoloom/vnn/train.hpp"

namespace oncoloom::vnn {

void add_train(cli::Tool& tool, bool prune);
void add_predict(cli::Tool& tool);
void add_compare(cli::Tool& tool);
void add_explain(cli::Tool& tool);
void add_combos(cli::Tool& tool);
void add_ontology(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

// tables.cpp: the inputs that several commands read.

/// The flags that describe cell lines and drugs, as labelled tables or in DrugCell's indexed files.
/// Returns that of the genotypes.
cli::Flag& add_table_flags(cli::Command& command);
/// The hints help to tell which way round a matrix is.
[[nodiscard]] BinaryTable read_genotypes(const cli::Context& context, io::Hints hints);
[[nodiscard]] std::optional<BinaryTable> read_fingerprints(const cli::Context& context, io::Hints hints);

/// The inputs and the options of training, and with `prune` those of pruning too.
void add_training_flags(cli::Command& command, Options& options, bool prune);
[[nodiscard]] Inputs read_inputs(const cli::Context& context);

void add_model_flag(cli::Command& command);
void add_matching_flags(cli::Command& command, Matching& matching);
/// Pairs::all(), but throws an Error if there are too many to score.
[[nodiscard]] Pairs all_pairs(const Names& cells, const Names& drugs);
/// Reads the tables and matches them to the model. Without `pairs`, it names every cell line and drug.
[[nodiscard]] Data read_for(const Model& model, std::optional<Pairs> pairs, const Matching& matching,
                            const cli::Context& context);

[[nodiscard]] cli::Choices<Split> split_choices();

// survivors.cpp: what several commands say of a model.

/// In DrugCell's format, under a header.
void write_ontology(io::TsvWriter& out, const OntologyLinks& links);

void write_gmt_row(io::TsvWriter& out, const GeneSet& set, std::string_view description);
/// What a split's held-out pairs are, as in "scored on new drugs".
[[nodiscard]] std::string_view question_of(Split split);

/// Says whether the surviving genes carry evidence, in the log and as the report's next finding.
void state_evidence(const Model& model, cli::Context& context);

/// What to call terms, by their ids. A term without an entry goes by its id.
using TermNames = std::map<std::string, std::string>;
[[nodiscard]] const std::string& called(const TermNames& names, const std::string& id);
/// Keeps hierarchy.dot, and draws the hierarchy if it is small enough to read.
void draw_hierarchy(const Ontology& ontology, const TermNames& names, cli::Context& context);
void write_stability(io::TsvWriter& out, const Model& model);
void write_gene_groups(io::TsvWriter& out, const Model& model);

}  // namespace oncoloom::vnn
