#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/io/drugcell.hpp"

namespace oncoloom::vnn {
namespace {

Names read_index(const cli::Context& context, const std::string& flag) {
  return io::read_index(context.input(flag), context.monitor());
}

BinaryTable read_labelled(const cli::Context& context, const std::string& flag, io::Hints hints,
                          const std::string& index_flags) {
  try {
    return context.read_binary(flag, std::move(hints));
  } catch (const InputError& error) {
    throw InputError(error.what(), (error.hint().empty() ? "" : error.hint() + "; ") +
                                       "DrugCell's unlabelled matrices need " + index_flags);
  }
}

BinaryTable read_calls(const cli::Context& context, const std::string& flag, io::Hints hints) {
  if (!context.has("--cell2id"))
    return read_labelled(context, flag, std::move(hints), "--gene2id and --cell2id");
  return io::read_indexed_bits(context.input(flag), read_index(context, "--cell2id"),
                               read_index(context, "--gene2id"), context.monitor());
}

void add_pruning_flags(cli::Command& command, Options& options) {
  command.option("--max-terms", options.max_terms, cli::at_least(0),
                 "Prune until so few are left; auto cross-validates up to 100, and 0 runs every round");
  command.option("--rounds", options.rounds, cli::between(1, 1e6),
                 "The most rounds of pruning and retraining");
  command.option("--round-epochs", options.round_epochs, cli::at_least(1),
                 "With the paper's preset: passes in each half of a round");
  command.option("--l0", options.l0, cli::not_negative,
                 "Penalty on each link from a gene, in the first round");
  command.option("--group-lasso", options.group_lasso, cli::not_negative,
                 "Penalty on the size of each link between terms, likewise");
}

}  // namespace

cli::Flag& add_table_flags(cli::Command& command) {
  cli::Flag& genotypes = command.input("--genotypes", "Mutations of the cell lines: a 0/1 matrix or a MAF");
  for (const std::string_view type : alteration_types) {
    command.input(fmt::format("--{}s", type), fmt::format("Their genes' {}s: a 0/1 matrix", type));
  }
  command.input("--fingerprints", "Fingerprints of the drugs, a 0/1 matrix, for the drug branch");
  command.input("--gene2id", "DrugCell's index of genes, for unlabelled genotypes");
  command.input("--cell2id", "DrugCell's index of cell lines, likewise");
  command.input("--drug2id", "DrugCell's index of drugs, for unlabelled fingerprints");
  command.takes_matrices();
  return genotypes;
}

BinaryTable read_genotypes(const cli::Context& context, io::Hints hints) {
  if (context.has("--gene2id") != context.has("--cell2id")) {
    throw UsageError("--gene2id and --cell2id go together");
  }
  BinaryTable genotypes = read_calls(context, "--genotypes", hints);
  hints.samples = genotypes.samples;
  for (const std::string_view type : alteration_types) {
    if (const std::string flag = fmt::format("--{}s", type); context.has(flag)) {
      add_alterations(genotypes, read_calls(context, flag, hints), type, context.monitor());
    }
  }
  return genotypes;
}

std::optional<BinaryTable> read_fingerprints(const cli::Context& context, io::Hints hints) {
  if (!context.has("--fingerprints")) {
    if (context.has("--drug2id")) throw UsageError("--drug2id needs --fingerprints");
    return {};
  }
  if (!context.has("--drug2id"))
    return read_labelled(context, "--fingerprints", std::move(hints), "--drug2id");
  return io::read_indexed_bits(context.input("--fingerprints"), read_index(context, "--drug2id"),
                               std::nullopt, context.monitor());
}

void add_training_flags(cli::Command& command, Options& options, bool prune) {
  command.input("--ontology", "Lines of: term, child, default; or term, gene, gene").required();
  command.input("--responses", "Lines of: cell line, drug, response").required();
  command.input("--test", "Responses to score; otherwise a share is held out");
  add_table_flags(command).required();
  command.option("--epochs", options.epochs, cli::at_least(1),
                 prune ? "Passes before pruning; auto is 100" : "Passes; auto is 400");
  command.option("--batch", options.batch, cli::at_least(2), "Pairs in a step; auto is all of them");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  command.option("--holdout", options.holdout, cli::between(0, 0.9), "Share to score, without --test");
  command.option("--folds", options.folds, cli::between(0, 100),
                 "Of cross-validation in the training rows; with 0, new cell lines get the drug's mean");
  command.option("--markers", options.markers, cli::between(0, 2000),
                 "The most genes that predictions for new cell lines use");
  if (prune) add_pruning_flags(command, options);
  command.paper_preset = [&options, prune] { options = Options::paper(prune); };
  command.has_units = true;
}

Inputs read_inputs(const cli::Context& context) {
  Inputs inputs{.responses = io::read_responses(context.input("--responses"), true, context.monitor())};
  inputs.genotypes = read_genotypes(context, {.samples = inputs.responses.cell_names});
  inputs.fingerprints = read_fingerprints(context, {.samples = inputs.responses.drug_names});
  inputs.ontology = io::read_ontology(context.input("--ontology"), context.monitor());
  if (context.has("--test"))
    inputs.test = io::read_responses(context.input("--test"), true, context.monitor());
  return inputs;
}

cli::Choices<Split> split_choices() {
  cli::Choices<Split> choices;
  for (const Split split : all_splits) choices.emplace_back(name_of(split), split);
  return choices;
}

void add_model_flag(cli::Command& command) {
  command.input("--model", "A model.safetensors, or the --dir of its training").required();
}

void add_matching_flags(cli::Command& command, Matching& matching) {
  command.option("--min-coverage", matching.min_coverage, cli::between(0, 1),
                 "Refuse genotypes that cover less of the model's genes");
}

Pairs all_pairs(const Names& cells, const Names& drugs) {
  const std::size_t count = cells.size() * drugs.size();
  const std::string hint = "score some of them at a time";
  if (count > max_pairs) {
    throw InputError(fmt::format("{} cell lines and {} drugs make more than {} pairs", cells.size(),
                                 drugs.size(), max_pairs),
                     hint);
  }
  require_memory(20 * static_cast<double>(count), fmt::format("scoring {} pairs", count), hint);
  return Pairs::all(cells, drugs);
}

Data read_for(const Model& model, std::optional<Pairs> pairs, const Matching& matching,
              const cli::Context& context) {
  const BinaryTable genotypes = read_genotypes(context, {.samples = pairs ? pairs->cell_names : Names(),
                                                         .features = genes_of(model.ontology().genes)});
  const std::optional<BinaryTable> fingerprints = read_fingerprints(
      context, {.samples = pairs ? pairs->drug_names : Names(), .features = model.description().bits});
  if (!pairs) {
    const bool by_fingerprint = fingerprints && !model.description().bits.empty();
    pairs = {.cell_names = distinct(genotypes.samples),
             .drug_names = by_fingerprint ? distinct(fingerprints->samples) : model.drugs()};
  }
  return match(model, genotypes, fingerprints ? &*fingerprints : nullptr, *std::move(pairs), matching,
               context.monitor());
}

}  // namespace oncoloom::vnn
