#include "oncoloom/rinn/predict.hpp"

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::rinn {
namespace {

/// A block at a time, as the whole table may not fit in memory.
void write_probabilities(Predictor& predictor, io::TsvWriter& out) {
  const Labels& labels = predictor.labels();
  out.header(labels, "sample");
  const Indices all = all_indices(labels.samples.size());
  for (std::size_t first = 0; first < all.size(); first += predictor.block()) {
    const auto rows = std::span(all).subspan(first, std::min(predictor.block(), all.size() - first));
    const Matrix<float> block = predictor.probabilities(rows);
    out.rows(rows.size(), [&](io::TsvWriter& row, std::size_t i) {
      row.cell(labels.samples[rows[i]]);
      for (const float probability : block.row(i)) row.cell(probability);
      row.end_row();
    });
  }
}

void draw_probabilities(Predictor& predictor, cli::Context& context) {
  context.figure("values", "The distribution of the probabilities.", [&] {
    const std::size_t samples = predictor.labels().samples.size();
    Indices rows(std::min(samples, predictor.block()));
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<Index>(i * samples / rows.size());
    const Matrix<float> some = predictor.probabilities(rows);
    return svg(report::Histogram{"Probability",
                                 rows.size() < samples ? "Count, in a sample" : "Count",
                                 {some.flat().begin(), some.flat().end()}});
  });
}

}  // namespace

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
    Predictor predictor(model, sga, covariates.get(), context.monitor());
    draw_probabilities(predictor, context);
    context.write_main([&](io::TsvWriter& out) { write_probabilities(predictor, out); });
  };
}

}  // namespace oncoloom::rinn
