#include "commands.hpp"
#include "oncoloom/cohort/calls.hpp"

namespace oncoloom::cohort {

void add_deg(cli::Tool& tool) {
  cli::Command& command =
      tool.command("deg", "Mark the genes of each tumour that lie outside its tissue's normal range");
  auto& options = command.args<DegOptions>();
  command.input("--expression", "A matrix of tumours and normals").required();
  command.input("--samples", "Each sample's tissue and type; otherwise one tissue, typed by TCGA barcode");
  command.takes_matrices();
  command.option("--min-normals", options.min_normals, cli::at_least(2),
                 "Drop the tumours of a tissue with fewer");
  command.outputs = {"deg.tsv"};

  command.run = [&](cli::Context& context) {
    const auto samples = context.read_sheet_if_given("--samples");
    const auto expression =
        context.read_table<double>("--expression", {.samples = samples ? samples->samples : Names()});
    write_calls(context, expression_changes(expression, samples.get(), options, context.monitor()));
  };
}

}  // namespace oncoloom::cohort
