#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::rinn {

cli::Choices<Arch> arch_choices() { return {{"rinn", Arch::rinn}, {"dnn", Arch::dnn}}; }

cli::Choices<compute::Activation> activation_choices() {
  using compute::Activation;
  return {{"softplus", Activation::softplus}, {"relu", Activation::relu}, {"sigmoid", Activation::sigmoid}};
}

void add_inputs(cli::Command& command) {
  command.input("--sga", "Alterations: a 0/1 matrix or a MAF").required();
  command.input("--deg", "Expression changes: a 0/1 matrix").required();
  command.input("--covariates", "A row for each sample: cancer type, purity and the like");
  command.takes_matrices();
}

void add_start_and_end(cli::Command& command, Setting& setting) {
  command.option("--start", setting.start, cli::Choices<Start>{{"warm", Start::warm}, {"cold", Start::cold}},
                 "From the baseline with a rising penalty, or from random biases");
  command.option("--settle", setting.settle, cli::between(0, 0.9),
                 "Share of the epochs that bring idle weights to exactly zero");
}

Inputs read_inputs(const cli::Context& context) {
  Inputs inputs{.deg =
                    context.read_binary("--deg", {.samples = io::possible_samples(context.input("--sga"))})};
  inputs.sga = context.read_binary("--sga", {.samples = inputs.deg.samples});
  inputs.covariates = context.read_sheet_if_given("--covariates");
  return inputs;
}

void keep_roles(cli::Context& context, const Names& samples, const Names& roles) {
  context.keep(roles_file, [&](io::TsvWriter& out) {
    out.row("sample", "role");
    for (std::size_t i = 0; i < samples.size(); ++i) out.row(samples[i], roles[i]);
  });
}

void draw_scores(cli::Context& context, const std::vector<Score>& models, const std::vector<Score>& genes) {
  context.figure("scores", "Held-out AUROC, averaged over genes. The dashed line is chance.", [&] {
    return svg(
        report::Bars{"AUROC", cli::each(models, &Score::name), cli::each(models, &Score::auroc), true, 0.5});
  });
  context.figure("genes", "The network's held-out AUROC for each gene.",
                 [&] { return svg(report::Histogram{"AUROC", "Genes", cli::each(genes, &Score::auroc)}); });
}

void write_scores(cli::Context& context, const std::vector<Score>& models) {
  context.write_main([&](io::TsvWriter& out) {
    out.row("model", "cel", "auroc", "aupr", "sum_abs_w");
    for (const Score& model : models)
      out.row(model.name, model.cel, model.auroc, model.aupr, model.sum_abs_w);
  });
}

}  // namespace oncoloom::rinn
