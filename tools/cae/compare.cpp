#include "oncoloom/cae/compare.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cae {
namespace {

struct Args : Shared {
  Names selectors;
  std::size_t folds = 5;

  /// In the usual order. Without refinement, cae is votes.
  [[nodiscard]] Names chosen() const {
    Names all = selector_names();
    for (const std::string& selector : selectors) {
      if (std::ranges::count(all, selector) > 0) continue;
      throw UsageError(
          fmt::format("--selectors: expected some of {}, found \"{}\"", cli::joined(all, ", "), selector));
    }
    if (!selectors.empty()) return missing_from(all, missing_from(all, selectors));
    if (options.refine == 0) std::erase(all, "votes");
    return all;
  }
};

void report_on(const std::vector<Compared>& results, const Cohort& cohort, cli::Context& context) {
  const std::vector<Score> means = cli::each(results, &Compared::mean);
  const Score accurate = std::ranges::max(means, {}, &Score::accuracy);
  const Score faithful = std::ranges::min(means, {}, [](const Score& score) {
    return std::pair(score.selector == "autoencoder", score.held_out_mse);
  });
  context.finding(
      fmt::format("The highest accuracy is {:.1f}%, by {}. The panel that best rebuilds the rest is "
                  "that of {}, with a mean squared error of {:.4g}.",
                  100 * accurate.accuracy, accurate.selector, faithful.selector, faithful.held_out_mse));
  context.finding(
      "Only lasso, forest and svm-rfe see the labels. The autoencoder selects nothing: it needs every "
      "feature.");
  draw_scores(context, means);
  context.figure("folds", "The accuracy in each fold.", [&] {
    return svg(report::Boxes{"Accuracy", cli::each(means, &Score::selector),
                             cli::each(results, [](const Compared& result) {
                               return cli::each(result.folds, &Score::accuracy);
                             })});
  });
  context.keep("folds.tsv", [&](io::TsvWriter& out) {
    out.row("selector", "fold", "held_out_mse", "accuracy", "precision", "recall", "f1", "panel");
    for (const Compared& result : results) {
      for (std::size_t fold = 0; fold < result.folds.size(); ++fold) {
        const Score& score = result.folds[fold];
        const Names panel = pick(cohort.features, result.panels[fold]);
        out.row(score.selector, fold + 1, score.held_out_mse, score.accuracy, score.precision, score.recall,
                score.f1, panel.empty() ? "NA" : cli::joined(panel, ","));
      }
    }
  });
}

void run_compare(const Args& args, cli::Context& context) {
  const Names selectors = args.chosen();
  const Cohort cohort = args.read_cohort(context);
  const std::vector<Compared> results =
      compare(cohort, selectors, args.folds, args.options, context.scheduler());
  report_on(results, cohort, context);
  context.write_main([&](io::TsvWriter& out) {
    out.row("selector", "k", "held_out_mse", "accuracy", "precision", "recall", "f1", "accuracy_sd",
            "stability");
    for (const Compared& result : results) {
      const Score& mean = result.mean;
      out.row(mean.selector, mean.k, mean.held_out_mse, mean.accuracy, mean.precision, mean.recall, mean.f1,
              result.accuracy_sd, result.stability);
    }
  });
}

}  // namespace

void add_compare(cli::Tool& tool) {
  cli::Command& command = tool.command("compare", "Cross-validate the selection beside its rivals");
  auto& args = command.args<Args>();
  args.add_cohort(command, "A class for each sample").required();
  args.add_k(command);
  command.option("--selectors", args.selectors, "A,B", "Only some of " + cli::joined(selector_names(), ", "))
      .may_change();
  command.option("--folds", args.folds, cli::between(2, 100), "Each scores a selection made without it");
  args.add_selection(command);
  command.outputs = {"comparison.tsv", "folds.tsv"};
  command.run = [&](cli::Context& context) { run_compare(args, context); };
}

}  // namespace oncoloom::cae
