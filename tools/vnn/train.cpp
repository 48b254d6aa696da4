#include "oncoloom/vnn/train.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/io/drugcell.hpp"

namespace oncoloom::vnn {
namespace {

void report_on(const Result& result, cli::Context& context) {
  constexpr double most_terms_drawn = 120;
  const Score& network = result.scores.front();
  context.finding(
      fmt::format("With {} terms and {} genes, the held-out correlation is {:.3f}, beside {:.3f} from the "
                  "drug's and the cell line's means.",
                  network.terms, network.genes, network.pearson, result.scores.back().pearson));
  context.finding(
      "The scores are for untested pairs of screened cell lines. They are no evidence that the surviving "
      "genes are causal.");
  context.figure("scores", "Correlation with the held-out responses.", [&] {
    return svg(report::Bars{"Pearson's r", cli::each(result.scores, &Score::model),
                            cli::each(result.scores, &Score::pearson), true});
  });
  context.figure("predictions", "The held-out pairs.", [&] {
    const std::vector<float>& observed = result.test.values;
    return svg(report::Scatter{
        "Observed response",
        "Predicted response",
        {{"", {observed.begin(), observed.end()}, {result.predicted.begin(), result.predicted.end()}}},
        true});
  });
  cli::keep_history(context, result.history, "Mean squared error");
  const report::Graph graph{true, cli::each(result.survivors.children, [](const auto& link) {
                              return report::Graph::Edge{link.term, link.member};
                            })};
  context.keep_bytes("hierarchy.dot", dot(graph));
  if (network.terms > 1 && network.terms <= most_terms_drawn) {
    context.figure("hierarchy",
                   "The surviving terms, from the root. A term with several parents is repeated in grey.",
                   [&] { return svg(graph); });
  }
}

void run_training(const Options& options, cli::Context& context) {
  Inputs inputs{.responses = io::read_responses(context.input("--responses"), true, context.monitor())};
  inputs.genotypes = read_genotypes(context, inputs.responses);
  inputs.fingerprints = read_fingerprints(context, inputs.responses);
  inputs.ontology = io::read_ontology(context.input("--ontology"), context.monitor());
  if (context.has("--test")) {
    inputs.test = io::read_responses(context.input("--test"), true, context.monitor());
  }
  Result result = train(inputs, options, context.scheduler());

  report_on(result, context);
  context.keep_model(std::move(result.model));
  context.keep("hierarchy.tsv", [&](io::TsvWriter& out) { write_ontology(out, result.survivors); });
  context.keep("predictions.tsv", [&](io::TsvWriter& out) {
    out.row("cell", "drug", "observed", "predicted");
    const Responses& test = result.test;
    for (std::size_t i = 0; i < test.cells.size(); ++i) {
      out.row(test.cells[i], test.drugs[i], test.values[i], result.predicted[i]);
    }
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("model", "pearson", "within_drug_pearson", "terms", "genes");
    for (const Score& score : result.scores) {
      out.row(score.model, score.pearson, score.within_drug_pearson, score.terms, score.genes);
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
  command.input("--ontology", "Lines of: term, child, default; or term, gene, gene").required();
  command.input("--responses", "Lines of: cell line, drug, response").required();
  command.input("--test", "Responses to score; otherwise a share is held out");
  add_table_flags(command);
  command.option(
      "--epochs", options.epochs, cli::at_least(1),
      prune ? "Passes before pruning; auto is about 400 steps" : "Passes; auto is about 1,500 steps");
  command.option("--batch", options.batch, cli::at_least(2), "Pairs in a step");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  command.option("--holdout", options.holdout, cli::between(0, 0.9),
                 "Share of pairs to score, without --test");
  if (prune) {
    command.option("--max-terms", options.max_terms, cli::at_least(0),
                   "Prune until so few are left; 0 runs every round");
    command.option("--rounds", options.rounds, cli::at_least(1), "The most rounds of pruning and retraining");
    command.option("--round-epochs", options.round_epochs, cli::at_least(1),
                   "With the paper's preset: passes in each half of a round");
    command.option("--l0", options.l0, cli::not_negative,
                   "Penalty on each link from a gene, in the first round");
    command.option("--group-lasso", options.group_lasso, cli::not_negative,
                   "Penalty on the size of each link between terms, likewise");
  }
  command.paper_preset = [&options, prune] { options = Options::paper(prune); };
  command.outputs = {"scores.tsv",    "predictions.tsv", "hierarchy.tsv",
                     "hierarchy.dot", "history.tsv",     cli::model_file};
  command.has_units = true;
  command.run = [&](cli::Context& context) { run_training(options, context); };
}

}  // namespace oncoloom::vnn
