#include "oncoloom/rinn/train.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::rinn {
namespace {

/// The strongest alterations by the hidden units that they drive most.
std::string draw_signatures(const Archive& model) {
  const Matrix<double> weights = model.array<float>("input.bits").cast<double>();
  std::vector<double> of_inputs(weights.rows());
  std::vector<double> of_units(weights.cols());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    of_inputs[i / weights.cols()] += std::abs(weights.flat()[i]);
    of_units[i % weights.cols()] += std::abs(weights.flat()[i]);
  }
  const Indices inputs = cli::largest(of_inputs, 24);
  Indices units = cli::largest(of_units, 50);
  std::ranges::sort(units);
  return svg(
      cli::clustered({"Weight", pick(model.list("inputs"), inputs), {}, weights.select(inputs, units)}));
}

void report_on(const Result& result, cli::Context& context) {
  context.finding(fmt::format("The network's held-out AUROC is {:.3f}, beside {:.3f} from {} alone.",
                              result.scores[0].auroc, result.scores[1].auroc, result.scores[1].name));
  context.figure("scores", "Held-out AUROC, averaged over genes. The dashed line is chance.", [&] {
    return svg(report::Bars{"AUROC", cli::each(result.scores, &Score::name),
                            cli::each(result.scores, &Score::auroc), true, 0.5});
  });
  context.figure("genes", "The network's held-out AUROC for each gene.", [&] {
    return svg(report::Histogram{"AUROC", "Genes", cli::each(result.gene_scores, &Score::auroc)});
  });
  context.figure("signatures",
                 "The alterations with the largest weights, by the hidden units they drive, in layer order.",
                 [&] { return draw_signatures(result.model); });
  cli::keep_history(context, result.history, "Penalised loss");
}

}  // namespace

void add_train(cli::Tool& tool) {
  using compute::Activation;
  cli::Command& command = tool.command("train", "Train a network and score it on held-out samples");
  auto& options = command.args<Options>();
  command.input("--sga", "Alterations: a 0/1 matrix or a MAF").required();
  command.input("--deg", "Expression changes: a 0/1 matrix").required();
  command.input("--covariates", "A row for each sample: cancer type, purity and the like");
  command.takes_matrices();
  command.option("--arch", options.arch, cli::Choices<Arch>{{"rinn", Arch::rinn}, {"dnn", Arch::dnn}},
                 "Alterations feed every layer, or the first");
  command.option("--layers", options.layers, cli::between(1, 100),
                 "Hidden layers; auto is 8, or 2 for a DNN");
  command.option("--hidden", options.hidden, cli::between(1, 10000), "Units in each");
  command.option(
      "--activation", options.activation,
      cli::Choices<Activation>{
          {"softplus", Activation::softplus}, {"relu", Activation::relu}, {"sigmoid", Activation::sigmoid}},
      "Of the hidden units");
  command.option("--epochs", options.epochs, cli::at_least(1), "The most passes over the data");
  command.option("--patience", options.patience, cli::at_least(0),
                 "Stop after N epochs without a gain; 0 never");
  command.option("--batch", options.batch, cli::at_least(1), "Samples in a step");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  command.option("--l1", options.l1, cli::not_negative,
                 "Penalty on the sum of |w|; auto follows the data's shape");
  command.option("--holdout", options.holdout, cli::between(0, 0.9), "Share of samples that are only scored");
  command.paper_preset = [&] { options = Options::paper(); };
  command.outputs = {"scores.tsv", "gene_scores.tsv", "samples.tsv", "history.tsv", cli::model_file};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    const BinaryTable deg =
        context.read_binary("--deg", {.samples = io::possible_samples(context.input("--sga"))});
    const BinaryTable sga = context.read_binary("--sga", {.samples = deg.samples});
    const auto covariates = context.read_sheet_if_given("--covariates");
    Result result = train(sga, deg, covariates.get(), options, context.scheduler());

    report_on(result, context);
    context.keep_model(std::move(result.model));
    context.keep("samples.tsv", [&](io::TsvWriter& out) {
      out.row("sample", "role");
      for (std::size_t i = 0; i < result.samples.size(); ++i) out.row(result.samples[i], result.roles[i]);
    });
    context.keep("gene_scores.tsv", [&](io::TsvWriter& out) {
      out.row("gene", "cel", "auroc", "aupr");
      for (const Score& gene : result.gene_scores) out.row(gene.name, gene.cel, gene.auroc, gene.aupr);
    });
    context.write_main([&](io::TsvWriter& out) {
      out.row("model", "cel", "auroc", "aupr", "sum_abs_w");
      for (const Score& model : result.scores) {
        out.row(model.name, model.cel, model.auroc, model.aupr, model.sum_abs_w);
      }
    });
  };
}

}  // namespace oncoloom::rinn
