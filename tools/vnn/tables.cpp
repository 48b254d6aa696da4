#include "commands.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/drugcell.hpp"

namespace oncoloom::vnn {
namespace {

Names read_index(const cli::Context& context, const std::string& flag) {
  return io::read_index(context.input(flag), context.monitor());
}

BinaryTable read_labelled(const cli::Context& context, const std::string& flag, const Names& ids,
                          const std::string& index_flags) {
  try {
    return context.read_binary(flag, {.samples = distinct(ids)});
  } catch (const InputError& error) {
    throw InputError(error.what(), (error.hint().empty() ? "" : error.hint() + "; ") +
                                       "DrugCell's unlabelled matrices need " + index_flags);
  }
}

}  // namespace

void add_table_flags(cli::Command& command) {
  command.input("--genotypes", "Mutations of the cell lines: a 0/1 matrix or a MAF").required();
  command.input("--fingerprints", "Fingerprints of the drugs: a 0/1 matrix").required();
  command.input("--gene2id", "DrugCell's index of genes, for unlabelled genotypes");
  command.input("--cell2id", "DrugCell's index of cell lines, likewise");
  command.input("--drug2id", "DrugCell's index of drugs, for unlabelled fingerprints");
  command.takes_matrices();
}

BinaryTable read_genotypes(const cli::Context& context, const Responses& pairs) {
  if (context.has("--gene2id") != context.has("--cell2id")) {
    throw UsageError("--gene2id and --cell2id go together");
  }
  if (!context.has("--cell2id")) {
    return read_labelled(context, "--genotypes", pairs.cells, "--gene2id and --cell2id");
  }
  return io::read_indexed_bits(context.input("--genotypes"), read_index(context, "--cell2id"),
                               read_index(context, "--gene2id"), context.monitor());
}

BinaryTable read_fingerprints(const cli::Context& context, const Responses& pairs) {
  if (!context.has("--drug2id")) return read_labelled(context, "--fingerprints", pairs.drugs, "--drug2id");
  return io::read_indexed_bits(context.input("--fingerprints"), read_index(context, "--drug2id"),
                               std::nullopt, context.monitor());
}

void write_ontology(io::TsvWriter& out, const OntologyLinks& links) {
  out.row("term", "member", "type");
  for (const auto& link : links.children) out.row(link.term, link.member, "default");
  for (const auto& link : links.genes) out.row(link.term, link.member, "gene");
}

}  // namespace oncoloom::vnn
