#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cae {
namespace {

struct Args : Shared {
  std::size_t folds = 5;
};

void write_scores(io::TsvWriter& out, const std::vector<Score>& scores) {
  out.row("selector", "k", "held_out_mse", "accuracy", "precision", "recall", "f1", "training_mse");
  for (const Score& score : scores) {
    out.row(score.selector, score.k, score.held_out_mse, score.accuracy, score.precision, score.recall,
            score.f1, score.training_mse);
  }
}

void keep_curves(const Evaluation& evaluation, const std::vector<Score>& whole, cli::Context& context) {
  std::vector<Score> curves;
  context.keep("curves.tsv", [&](io::TsvWriter& out) {
    const std::vector<Score> starts = evaluation.curves();
    for (const Score& last : cli::first(whole, evaluation.given() + 1)) {
      std::ranges::copy_if(starts, std::back_inserter(curves),
                           [&](const Score& score) { return score.selector == last.selector; });
      curves.push_back(last);
    }
    write_scores(out, curves);
  });
  const auto draw = [&](const char* label, auto measure) {
    report::Lines lines{"Features, from the top of the list", label};
    for (const Score& score : curves) {
      if (lines.series.empty() || lines.series.back().name != score.selector)
        lines.series.push_back({score.selector});
      lines.series.back().x.push_back(static_cast<double>(score.k));
      lines.series.back().y.push_back(std::invoke(measure, score));
    }
    return svg(lines);
  };
  context.figure("error_by_k", "The error as features are added.",
                 [&] { return draw("Mean squared error", error_of); });
  if (std::isnan(whole[0].accuracy)) return;
  context.figure("accuracy_by_k", "The accuracy as features are added.",
                 [&] { return draw("Accuracy", &Score::accuracy); });
}

void keep_classes(const std::vector<Evaluated>& results, const Names& classes, cli::Context& context) {
  context.keep("classes.tsv", [&](io::TsvWriter& out) {
    out.row("selector", "class", "samples", "precision", "recall", "f1");
    for (const Evaluated& result : results) {
      for (std::size_t c = 0; c < classes.size(); ++c) {
        const ClassScore& own = result.classes[c];
        out.row(result.score.selector, classes[c], own.samples, own.precision, own.recall, own.f1);
      }
    }
  });
  if (classes.empty()) return;
  context.figure("confusion", "What the SVM on the first list takes each class (a row) for.", [&] {
    Matrix<double> shares = results[0].confusion.cast<double>();
    for (std::size_t c = 0; c < classes.size(); ++c) {
      for (double& share : shares.row(c)) share /= static_cast<double>(results[0].classes[c].samples);
    }
    return svg(report::Heatmap{"Share of the class", classes, classes, shares});
  });
}

void report_on(const Evaluation& evaluation, const std::vector<Score>& scores, const Cohort& cohort,
               const Args& args, cli::Context& context) {
  const Score& greedy = scores[evaluation.given()];
  context.finding(
      fmt::format("The {} features rebuild the rest with a mean squared error of {:.4g}, beside {:.4g} "
                  "from greedy selection.",
                  scores[0].k, error_of(scores[0]), error_of(greedy)));
  if (cohort.has_labels()) {
    context.finding(fmt::format("They tell {} classes apart with an accuracy of {:.1f}%, beside {:.1f}%.",
                                cohort.class_names.size(), 100 * scores[0].accuracy, 100 * greedy.accuracy));
  }
  draw_scores(context, scores);
  keep_curves(evaluation, scores, context);
  const std::vector<FeatureList> given = cli::first(evaluation.lists(), evaluation.given());
  if (given.size() > 1) {
    context.figure("overlap", "How the lists overlap.", [&] {
      return svg(report::Overlap{
          "Features", cli::each(given, &FeatureList::name),
          cli::each(given, [&](const FeatureList& list) { return pick(cohort.features, list.features); })});
    });
  }
  context.keep("tsne.tsv", [&](io::TsvWriter& out) {
    out.row("selector", "sample", "label", "x", "y");
    for (std::size_t i = 0; i < given.size(); ++i) {
      keep_embedding(context, out, {given[i].name}, cohort, given[i].features, args.embedded,
                     fmt::format("tsne_{}", i + 1),
                     "t-SNE of the samples, on the features of " + given[i].name + ".");
    }
  });
}

void run_evaluate(const Args& args, cli::Context& context) {
  const std::vector<io::Source> sources = context.inputs("--feature-list");
  const auto names = cli::each(sources, [&](const io::Source& source) {
    return io::read_names(source, io::Listing::features, context.monitor());
  });
  const Cohort cohort = args.read_cohort(context, names.front());
  std::vector<FeatureList> lists;
  for (std::size_t i = 0; i < names.size(); ++i) {
    lists.push_back({names.size() == 1 ? "list" : fmt::format("list{}", i + 1),
                     find_features(cohort, sources[i].name(), names[i], context.monitor())});
    context.monitor().note(fmt::format("{} is {}", lists.back().name, sources[i].name()));
  }
  const Evaluation evaluation(cohort, std::move(lists), args.holdout, args.folds, context.scheduler());
  const std::vector<Evaluated> results = evaluation.scores();
  const std::vector<Score> scores = cli::each(results, &Evaluated::score);
  report_on(evaluation, scores, cohort, args, context);
  keep_classes(results, cohort.class_names, context);
  context.write_main([&](io::TsvWriter& out) { write_scores(out, scores); });
}

}  // namespace

void add_evaluate(cli::Tool& tool) {
  cli::Command& command =
      tool.command("evaluate", "Score a list of features by reconstruction and by an SVM");
  auto& args = command.args<Args>();
  command.inputs("--feature-list", "A list, best first, or the output of select; may be repeated").required();
  args.add_cohort(command, "A class for each sample, for the SVM");
  command.option("--folds", args.folds, cli::between(2, 100), "Of the SVM's cross-validation");
  args.add_holdout(command);
  args.add_tsne(command);
  command.paper_preset = [&] { args.use_paper(); };
  command.outputs = {"scores.tsv", "curves.tsv", "classes.tsv", "tsne.tsv"};
  command.run = [&](cli::Context& context) { run_evaluate(args, context); };
}

}  // namespace oncoloom::cae
