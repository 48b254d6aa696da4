#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/io/drugcell.hpp"
#include "oncoloom/vnn/model.hpp"

namespace oncoloom::vnn {

void add_predict(cli::Tool& tool) {
  cli::Command& command = tool.command("predict", "Predict the response of each pair asked for");
  command.input("--model", "A model.safetensors, or the --dir of its training").required();
  command.input("--responses", "Lines of: cell line, drug; further columns are ignored").required();
  add_table_flags(command);
  command.outputs = {"predictions.tsv"};

  command.run = [](cli::Context& context) {
    const Archive model = context.read_model();
    const Responses pairs = io::read_responses(context.input("--responses"), false, context.monitor());
    const BinaryTable genotypes = read_genotypes(context, pairs);
    const std::vector<float> predicted = predict(model, genotypes, read_fingerprints(context, pairs), pairs);
    cli::draw_values(context, as_row(predicted), "Predicted response");
    context.write_main([&](io::TsvWriter& out) {
      out.row("cell", "drug", "predicted");
      for (std::size_t i = 0; i < predicted.size(); ++i) {
        out.row(pairs.cells[i], pairs.drugs[i], predicted[i]);
      }
    });
  };
}

}  // namespace oncoloom::vnn
