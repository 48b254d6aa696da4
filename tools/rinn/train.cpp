#include "oncoloom/rinn/train.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::rinn {
namespace {

void report_on(const Result& result, cli::Context& context) {
  if (!std::isnan(result.scores[0].auroc)) {
    context.finding(fmt::format("The network's held-out AUROC is {:.3f}, beside {:.3f} from {} alone.",
                                result.scores[0].auroc, result.scores[1].auroc, result.scores[1].name));
    draw_scores(context, result.scores, result.gene_scores);
  }
  context.figure(
      "signatures",
      "The alterations with the largest weights, by the hidden units they drive, in layer order.",
      [&] { return draw_signatures(result.model, all_indices(result.model.list("inputs").size()), 24); });
  cli::keep_history(context, result.history, "Penalised loss");
}

}  // namespace

void add_train(cli::Tool& tool) {
  cli::Command& command = tool.command("train", "Train a network and score it on held-out samples");
  auto& options = command.args<Options>();
  Setting& setting = options.setting;
  add_inputs(command);
  command.option("--arch", setting.arch, arch_choices(), "Alterations feed every layer, or the first");
  command.option("--layers", setting.layers, layers_range, "Hidden layers; auto is 8, or 2 for a DNN");
  command.option("--hidden", setting.hidden, hidden_range, "Units in each");
  command.option("--activation", setting.activation, activation_choices(), "Of the hidden units");
  command.option("--epochs", setting.epochs, cli::at_least(1), "The most passes over the data");
  command.option("--patience", setting.patience, cli::at_least(0),
                 "Stop after N epochs without a gain; 0 never");
  command.option("--batch", setting.batch, cli::at_least(1), "Samples in a step");
  command.option("--lr", setting.lr, cli::positive, "Adam's rate");
  command.option("--l1", setting.l1, cli::not_negative,
                 "Penalty on the sum of |w|; auto follows the data's shape");
  add_start_and_end(command, setting);
  command.option("--holdout", options.holdout, cli::between(0, 0.9), "Share of samples that are only scored");
  command.paper_preset = [&] { setting = Setting::paper(); };
  command.outputs = {"scores.tsv", "gene_scores.tsv", roles_file, "history.tsv", cli::model_file};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    const Inputs inputs = read_inputs(context);
    options.with_carriers = context.keeps();
    Result result = train(inputs, options, context.scheduler());

    report_on(result, context);
    context.keep_model(std::move(result.model));
    keep_roles(context, result.samples, result.roles);
    context.keep("gene_scores.tsv", [&](io::TsvWriter& out) {
      out.row("gene", "cel", "auroc", "aupr");
      for (const Score& gene : result.gene_scores) out.row(gene.name, gene.cel, gene.auroc, gene.aupr);
    });
    write_scores(context, result.scores);
  };
}

}  // namespace oncoloom::rinn
