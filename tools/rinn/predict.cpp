#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/rinn/model.hpp"

namespace oncoloom::rinn {

void add_predict(cli::Tool& tool) {
  cli::Command& command = tool.command("predict", "Give the probability of each expression change");
  command.input("--model", "A model.safetensors, or the --dir of its training").required();
  command.input("--sga", "Alterations: a 0/1 matrix or a MAF").required();
  command.input("--covariates", "Needed if the model was trained with them");
  command.takes_matrices();
  command.outputs = {"probabilities.tsv"};

  command.run = [](cli::Context& context) {
    const Archive model = context.read_model();
    const BinaryTable sga = context.read_binary("--sga", {.features = model.list("inputs")});
    const auto covariates = context.read_sheet_if_given("--covariates");
    const Table<float> probabilities = predict(model, sga, covariates.get(), context.monitor());
    cli::draw_values(context, probabilities.values, "Probability");
    context.write_main([&](io::TsvWriter& out) { out.table(probabilities); });
  };
}

}  // namespace oncoloom::rinn
