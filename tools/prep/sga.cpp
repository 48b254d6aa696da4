#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cohort/calls.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cohort {
namespace {

void run_sga(const io::MafOptions& options, cli::Context& context) {
  if (context.has("--panel-map") != context.has("--panels")) {
    throw UsageError("--panel-map and --panels go together");
  }
  io::Maf maf = io::read_maf(context.input("--maf"), options, context.monitor());
  for (const auto& [name, count] : maf.classes) {
    context.monitor().note(fmt::format("{}: {} calls kept, {} dropped", name, count.kept, count.dropped));
  }
  const auto panel_map = context.read_sheet_if_given("--panel-map");
  SgaInputs inputs{.mutations = std::move(maf.table),
                   .sequenced = context.read_names_if_given("--samples", io::Listing::samples),
                   .panel_map = panel_map.get(),
                   .rename = context.read_name_map_if_given("--rename")};
  if (context.has("--cna")) {
    inputs.copy_number =
        context.read_table<double>("--cna", {.samples = inputs.mutations.samples, .keep_repeats = true});
  }
  for (const io::Source& file : context.inputs("--panels")) {
    for (GeneSet& panel : io::read_gene_sets(file, context.monitor())) {
      inputs.panels.push_back(std::move(panel));
    }
  }
  const Calls calls = alterations(std::move(inputs), context.monitor());

  context.keep("classes.tsv", [&](io::TsvWriter& out) {
    out.row("class", "kept", "dropped");
    for (const auto& [name, count] : maf.classes) out.row(name, count.kept, count.dropped);
  });
  context.show("classes.tsv", "Calls by variant class");
  write_calls(context, calls);
}

}  // namespace

void add_sga(cli::Tool& tool) {
  cli::Command& command =
      tool.command("sga", "Turn mutations and copy number into a 0/1 matrix of alterations");
  auto& options = command.args<io::MafOptions>();
  command.input("--maf", "The mutation calls").required();
  command.input("--cna", "Thresholded copy number, from -2 to 2");
  command.input("--samples", "The samples that were sequenced, with or without calls");
  command.input("--panel-map", "Each sample's gene panel, as in cBioPortal's data_gene_panel_matrix.txt");
  command.inputs("--panels", "The panels' genes: cBioPortal's files, or GMT");
  command.input("--rename", "Old and new symbols, or HGNC's table, for all inputs");
  command.takes_matrices();
  command.option("--classes", options.classes, "A,B",
                 "The variant classes that count; by default, those that change a protein");
  command.toggle("--pass-only", options.pass_only, "Leave out calls that fail a FILTER");
  command.outputs = {"sga.tsv", "classes.tsv"};
  command.run = [&](cli::Context& context) { run_sga(options, context); };
}

}  // namespace oncoloom::cohort
