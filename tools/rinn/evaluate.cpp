#include "oncoloom/rinn/evaluate.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::rinn {
namespace {

void keep_details(const Evaluation& evaluation, cli::Context& context) {
  context.keep("folds.tsv", [&](io::TsvWriter& out) {
    out.row("model", "fold", "cel", "auroc", "aupr", "sum_abs_w");
    for (const Contender& one : evaluation.contenders) {
      for (std::size_t i = 0; i < evaluation.folds.size(); ++i) {
        const Score& score = one.by_fold[i];
        out.row(score.name, evaluation.folds[i], score.cel, score.auroc, score.aupr, score.sum_abs_w);
      }
    }
  });
  context.keep("scored.tsv", [&](io::TsvWriter& out) {
    out.row("sample", "fold");
    for (std::size_t i = 0; i < evaluation.scored.size(); ++i) {
      for (const std::string& sample : evaluation.scored[i]) {
        out.row(sample, evaluation.folds.empty() ? not_available : evaluation.folds[i]);
      }
    }
  });
  context.keep("gene_scores.tsv", [&](io::TsvWriter& out) {
    out.row("model", "gene", "cel", "auroc", "aupr");
    for (const Contender& one : evaluation.contenders) {
      for (const Score& gene : one.by_gene)
        out.row(one.mean.name, gene.name, gene.cel, gene.auroc, gene.aupr);
    }
  });
}

void compare_genes(const Evaluation& evaluation, cli::Context& context) {
  const Contender& network = evaluation.contenders.front();
  const Contender& rival = *std::ranges::max_element(std::span(evaluation.contenders).subspan(1), {},
                                                     [](const Contender& one) { return one.mean.auroc; });
  std::size_t scored = 0;
  for (const Names& samples : evaluation.scored) scored += samples.size();
  const auto ours = cli::each(network.by_gene, &Score::auroc);
  const auto theirs = cli::each(rival.by_gene, &Score::auroc);
  context.finding(fmt::format(
      "On {} samples that it never saw, the network's AUROC is {:.3f}. The best baseline is {}, with {:.3f}; "
      "the network is ahead for {} of {} genes.",
      scored, network.mean.auroc, rival.mean.name, rival.mean.auroc,
      indices_where(ours.size(), [&](Index gene) { return ours[gene] > theirs[gene]; }).size(), ours.size()));
  context.figure("rival", "Each gene's AUROC, from the network and from the best baseline.", [&] {
    return svg(
        report::Scatter{"AUROC of " + rival.mean.name, "AUROC of the network", {{"", theirs, ours}}, true});
  });
}

}  // namespace

void add_evaluate(cli::Tool& tool) {
  cli::Command& command = tool.command("evaluate", "Score a model for each gene, beside five baselines");
  auto& options = command.args<EvaluationOptions>();
  command.input("--model", "The --dir of a training or a search, or a model file").required();
  add_inputs(command);
  command.option("--folds", options.folds, cli::between(0, all_folds),
                 "Train its setting again for N folds of ten; 0 scores the saved network on samples that it "
                 "never saw, as auto does if there are any");
  command.option("--euclidean-k", options.euclidean_k, cli::at_least(1), "Neighbours by Euclidean distance");
  command.option("--jaccard-k", options.jaccard_k, cli::at_least(1), "Neighbours by Jaccard distance");
  command.option("--votes", options.hard_votes, cli::Choices<bool>{{"soft", false}, {"hard", true}},
                 "The neighbours' share, or only their majority");
  command.option("--aupr", options.trapezoid, cli::Choices<bool>{{"average", false}, {"trapezoid", true}},
                 "Average precision, or the trapezoid's area");
  command.paper_preset = [&] { options = EvaluationOptions::paper(); };
  command.outputs = {"scores.tsv", "folds.tsv", "gene_scores.tsv", "scored.tsv"};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    const Archive model = context.read_model();
    if (const auto path = beside_model(context, "--model", roles_file)) context.open(roles_file, *path);
    const auto roles = context.read_sheet_if_given(roles_file);
    const Inputs inputs = read_inputs(context);
    const Evaluation evaluation = evaluate(model, roles.get(), inputs, options, context.scheduler());

    const std::vector<Score> means = cli::each(evaluation.contenders, &Contender::mean);
    if (!std::isnan(means.front().auroc)) {
      draw_scores(context, means, evaluation.contenders.front().by_gene);
      compare_genes(evaluation, context);
    }
    keep_details(evaluation, context);
    write_scores(context, means);
  };
}

}  // namespace oncoloom::rinn
