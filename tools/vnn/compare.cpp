#include "oncoloom/vnn/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::vnn {
namespace {

struct Args {
  CompareOptions options;
  Names splits;
  Names rivals;
};

template <class T, std::size_t N>
Names names_of(const std::array<T, N>& all) {
  Names names;
  for (const T item : all) names.emplace_back(name_of(item));
  return names;
}

/// Those of `all` that `words` name, each once and in the order of `all`.
template <class T, std::size_t N>
std::vector<T> chosen(const std::string& flag, const Names& words, const std::array<T, N>& all) {
  if (const Names unknown = missing_from(words, names_of(all)); !unknown.empty()) {
    throw UsageError(fmt::format("{}: expected some of {}, found \"{}\"", flag,
                                 cli::joined(names_of(all), ", "), unknown.front()));
  }
  std::vector<T> items(all.begin(), all.end());
  std::erase_if(items, [&](T item) { return std::ranges::count(words, name_of(item)) == 0; });
  return items;
}

void report_on(const Contest& contest, cli::Context& context) {
  const Contestant& pruned = contest.contestants.front();
  const Contestant& best = *std::ranges::max_element(
      contest.contestants.begin() + 1, contest.contestants.end(), {},
      [](const Contestant& other) { return std::isnan(other.score.pearson) ? -1 : other.score.pearson; });
  context.finding(fmt::format(
      "On {}, the pruned network's correlation is {:.3f}, and the best of the others is {}'s {:.3f}{}.",
      question_of(contest.split), pruned.score.pearson, best.score.model, best.score.pearson,
      std::isnan(best.clustered.p) ? "" : fmt::format(" (clustered p = {:.2g})", best.clustered.p)));
  const std::vector<Score> scores = cli::each(contest.contestants, &Contestant::score);
  context.figure(std::string(name_of(contest.split)),
                 fmt::format("Scores on {}.", question_of(contest.split)), [&] {
                   return svg(report::Bars{"Pearson's r", cli::each(scores, &Score::model),
                                           cli::each(scores, &Score::pearson), true});
                 });

  Names times;
  for (const Contestant& entry : contest.contestants) {
    if (!std::isnan(entry.seconds))
      times.push_back(fmt::format("{} {:.1f}", entry.score.model, 1000 * entry.seconds));
  }
  context.monitor().note(fmt::format("milliseconds to predict the {} pairs held out by {}: {}",
                                     contest.test.size(), name_of(contest.split), cli::joined(times, ", ")));
}

void keep_details(const std::vector<Contest>& contests, cli::Context& context) {
  context.keep("timings.tsv", [&](io::TsvWriter& out) {
    out.row("model", "held_out", "pairs", "prediction_seconds");
    for (const Contest& contest : contests) {
      for (const Contestant& entry : contest.contestants) {
        if (std::isnan(entry.seconds)) continue;
        out.row(entry.score.model, name_of(contest.split), contest.test.size(), entry.seconds);
      }
    }
  });
  context.keep("predictions.tsv", [&](io::TsvWriter& out) {
    for (const char* title : {"held_out", "cell", "drug", "observed"}) out.cell(title);
    for (const Contestant& entry : contests.front().contestants) out.cell(entry.score.model);
    out.end_row();
    for (const auto& [split, test, contestants] : contests) {
      for (std::size_t i = 0; i < test.size(); ++i) {
        out.cell(name_of(split));
        out.cell(test.cell(i));
        out.cell(test.drug(i));
        out.cell(test.responses[i]);
        for (const Contestant& entry : contestants) out.cell(static_cast<float>(entry.predicted[i]));
        out.end_row();
      }
    }
  });
  context.keep("genes.gmt", [&](io::TsvWriter& out) {
    for (const Contestant& entry : contests.front().contestants) {
      if (!entry.genes.empty())
        write_gmt_row(out, {entry.score.model, entry.genes}, "the genes that it uses");
    }
  });
}

}  // namespace

void add_compare(cli::Tool& tool) {
  cli::Command& command = tool.command("compare", "Score the pruned network beside its rivals and baselines");
  auto& args = command.args<Args>();
  args.splits = names_of(all_splits);
  args.rivals = names_of(all_rivals);
  add_training_flags(command, args.options.pruning, true);
  command.option("--splits", args.splits, "A,B", "What to hold out, each in turn").may_change();
  command.option("--rivals", args.rivals, "A,B", "The other models to train").may_change();
  command.option("--drugcell-epochs", args.options.drugcell_epochs, cli::at_least(1),
                 "Of the unpruned network; auto is about 1,500 steps, or with the paper's preset 300 epochs");
  command.option("--trees", args.options.trees, cli::between(1, 1e4), "Of the random forest");
  command.outputs = {"comparison.tsv", "timings.tsv", "predictions.tsv", "genes.gmt"};

  command.run = [&](cli::Context& context) {
    args.options.splits = chosen("--splits", args.splits, all_splits);
    args.options.rivals = chosen("--rivals", args.rivals, all_rivals);
    const Inputs inputs = read_inputs(context);
    const std::vector<Contest> contests = compare(inputs, args.options, context.scheduler());
    for (const Contest& contest : contests) report_on(contest, context);
    keep_details(contests, context);
    context.write_main([&](io::TsvWriter& out) {
      out.row("model", "held_out", "pearson", "within_drug_pearson", "terms", "genes", "parameters",
              "williams_t", "williams_p", "clustered_p");
      for (const Contest& contest : contests) {
        for (const Contestant& entry : contest.contestants) {
          const Score& score = entry.score;
          out.row(score.model, name_of(score.split), score.pearson, score.within_drug_pearson, score.terms,
                  score.genes, entry.parameters, entry.williams.t, entry.williams.p, entry.clustered.p);
        }
      }
    });
  };
}

}  // namespace oncoloom::vnn
