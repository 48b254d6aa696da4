#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::vnn {
namespace {

void report_scores(const Result& result, cli::Context& context) {
  if (result.test.size() == 0) return;
  std::vector<Score> scores = result.scores;
  std::erase_if(scores, [](const Score& score) { return score.model.ends_with("_new_cells"); });
  const Score& network = scores.front();
  const std::string_view question = question_of(network.split);
  context.finding(
      fmt::format("On {}, the correlation is {:.3f} with {} terms and {} genes, beside {:.3f} from the "
                  "drug's and the cell line's means.",
                  question, network.pearson, network.terms, network.genes, scores[2].pearson));
  context.figure("scores", fmt::format("Correlation with the responses of {}.", question), [&] {
    return svg(report::Bars{"Pearson's r", cli::each(scores, &Score::model),
                            cli::each(scores, &Score::pearson), true});
  });
  context.figure("predictions", "The held-out pairs.", [&] {
    const std::vector<float>& observed = result.test.responses;
    return svg(report::Scatter{
        "Observed response",
        "Predicted response",
        {{"", {observed.begin(), observed.end()}, {result.predicted.begin(), result.predicted.end()}}},
        true});
  });
}

void keep_path(const std::vector<PathPoint>& path, cli::Context& context) {
  if (path.empty()) return;
  context.keep("path.tsv", [&](io::TsvWriter& out) {
    out.row("max_terms", "terms", "genes", "mse", "excess_se", "chosen");
    for (const PathPoint& point : path) {
      out.row(point.max_terms, point.terms, point.genes, point.mse, point.excess_se, point.chosen ? 1 : 0);
    }
  });
  context.figure("path", "Cross-validation within the training pairs, which chose the size.", [&] {
    return svg(report::Lines{"Terms",
                             "Mean squared error",
                             {{"", cli::each(path, &PathPoint::terms), cli::each(path, &PathPoint::mse)}}});
  });
}

void run_training(const Options& options, cli::Context& context) {
  const Inputs inputs = read_inputs(context);
  Result result = train(inputs, options, context.scheduler());
  const Model model(std::move(result.model));

  state_evidence(model, context);
  report_scores(result, context);
  keep_path(result.path, context);
  cli::keep_history(context, result.history,
                    options.as_published ? "Mean squared error" : "Penalised squared error");
  draw_hierarchy(model.ontology(), {}, context);
  context.keep_model(model.archive());
  context.keep("hierarchy.tsv", [&](io::TsvWriter& out) { write_ontology(out, model.ontology().links()); });
  context.keep("gene_groups.tsv", [&](io::TsvWriter& out) { write_gene_groups(out, model); });
  if (options.rounds > 0)
    context.keep("stability.tsv", [&](io::TsvWriter& out) { write_stability(out, model); });
  context.keep("predictions.tsv", [&](io::TsvWriter& out) {
    out.row("cell", "drug", "observed", "predicted");
    const Pairs& test = result.test;
    for (std::size_t i = 0; i < test.size(); ++i) {
      out.row(test.cell(i), test.drug(i), test.responses[i], result.predicted[i]);
    }
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("model", "pearson", "within_drug_pearson", "terms", "genes", "held_out", "p");
    for (const Score& score : result.scores) {
      out.row(score.model, score.pearson, score.within_drug_pearson, score.terms, score.genes,
              name_of(score.split), score.p);
    }
  });
}

}  // namespace

void add_train(cli::Tool& tool, bool prune) {
  cli::Command& command =
      prune ? tool.command("prune", "Train, prune the ontology to a few terms, and score")
            : tool.command("train", "Train the whole ontology and score it on held-out pairs");
  auto& options = command.args<Options>();
  if (prune) options = Options::pruning();
  add_training_flags(command, options, prune);
  command.option("--split", options.split, split_choices(), "What to hold out, without --test");
  command.outputs = {"scores.tsv",  "predictions.tsv", "hierarchy.tsv", "hierarchy.dot",
                     "history.tsv", "gene_groups.tsv", cli::model_file};
  if (prune) {
    command
        .option("--runs", options.runs, cli::between(1, 1e4),
                "Prunings from different seeds; with the folds', they show how often each survivor recurs")
        .may_change();
    command.outputs.insert(command.outputs.end(), {"path.tsv", "stability.tsv"});
  }
  command.run = [&](cli::Context& context) { run_training(options, context); };
}

}  // namespace oncoloom::vnn
