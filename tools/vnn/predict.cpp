#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/io/drugcell.hpp"

namespace oncoloom::vnn {
namespace {

void say_what_is_new(const Model& model, const Data& data, cli::Context& context) {
  const auto& readout = model.readout();
  if (!readout) return;
  const std::size_t new_cells = data.cell_names.size() - model.screened(data).size();
  const std::size_t renamed = new_cells - missing_from(data.cell_names, readout->cells).size();
  std::string sentence = fmt::format(
      "{} of {} cell lines and {} of {} drugs are new to the model.", new_cells, data.cell_names.size(),
      missing_from(data.drug_names, model.drugs()).size(), data.drug_names.size());
  if (new_cells > 0) {
    sentence += model.evidence().found()
                    ? " New cell lines are predicted from their markers."
                    : " Its genes carry no evidence, so new cell lines get each drug's mean.";
  }
  context.announce(sentence);
  if (renamed > 0) {
    context.monitor().warn(fmt::format(
        "{} screened cell lines count as new, as their genotypes differ from training's", renamed));
  }
}

}  // namespace

void add_predict(cli::Tool& tool) {
  cli::Command& command = tool.command("predict", "Predict the response of each pair asked for");
  auto& matching = command.args<Matching>();
  add_model_flag(command);
  command.input("--responses", "Lines of: cell line, drug; by default every cell line with every drug");
  add_table_flags(command).required();
  add_matching_flags(command, matching);
  command.outputs = {"predictions.tsv"};

  command.run = [&](cli::Context& context) {
    const Model model(context.read_model());
    std::optional<Pairs> pairs;
    if (context.has("--responses"))
      pairs = io::read_responses(context.input("--responses"), false, context.monitor());
    Data data = read_for(model, std::move(pairs), matching, context);
    if (data.size() == 0) static_cast<Pairs&>(data) = all_pairs(data.cell_names, data.drug_names);
    say_what_is_new(model, data, context);
    const std::vector<float> predicted = model.predict(data);
    if (context.keeps()) cli::draw_values(context, as_row(predicted), "Predicted response");
    context.write_main([&](io::TsvWriter& out) {
      out.row("cell", "drug", "predicted");
      out.rows(predicted.size(), [&](io::TsvWriter& part, std::size_t i) {
        part.row(data.cell(i), data.drug(i), predicted[i]);
      });
    });
  };
}

}  // namespace oncoloom::vnn
