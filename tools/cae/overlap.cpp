#include "oncoloom/cae/overlap.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cae/systems.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cae {
namespace {

using Cohorts = std::array<const Cohort*, 2>;

constexpr std::array<const char*, 2> tissues{"tumour", "normal"};

struct Args : Shared {
  std::vector<std::size_t> sizes;
};

struct Comparison {
  std::string name;
  Indices shared;
};

std::vector<Comparison> comparisons_of(const Overlap& result) {
  std::vector<Comparison> rows;
  const auto add = [&](std::string name, Indices first, const Indices& second) {
    if (first.empty()) return;
    std::erase_if(first, [&](Index j) { return std::ranges::count(second, j) == 0; });
    std::ranges::sort(first);
    rows.push_back({std::move(name), std::move(first)});
  };
  add("tumour-normal", result.cohorts[0].panel, result.cohorts[1].panel);
  for (const Index c : {0U, 1U}) {
    const Replicates& own = result.cohorts[c];
    add(fmt::format("{}-seeds", tissues[c]), own.panel, own.other_seed);
    add(fmt::format("{}-halves", tissues[c]), own.halves[0], own.halves[1]);
  }
  return rows;
}

void keep_tables(const std::vector<Overlap>& results, const Names& features, cli::Context& context) {
  context.keep("panels.tsv", [&](io::TsvWriter& out) {
    out.row("k", "rank", "tumour", "normal");
    for (const auto& [k, cohorts] : results) {
      for (std::size_t i = 0; i < k; ++i)
        out.row(k, i + 1, features[cohorts[0].panel[i]], features[cohorts[1].panel[i]]);
    }
  });
  context.keep("scores.tsv", [&](io::TsvWriter& out) {
    out.row("k", "samples", "panel", "held_out_mse", "held_out_accuracy");
    for (const auto& [k, cohorts] : results) {
      for (const Index c : {0U, 1U}) {
        for (const Index from : {0U, 1U}) {
          const Score& score = cohorts[c].scores[from];
          out.row(k, tissues[c], tissues[from], score.held_out_mse, score.accuracy);
        }
      }
    }
  });
  context.show("overlap.tsv", "The overlap beside its controls");
  context.show("scores.tsv", "Each panel on each kind of sample");
}

void report_on(const std::vector<Overlap>& results, const Cohorts& cohorts, const Args& args,
               cli::Context& context) {
  for (const Overlap& result : results) {
    const std::vector<Comparison> rows = comparisons_of(result);
    const auto counts =
        cli::each(rows, [](const Comparison& row) { return static_cast<double>(row.shared.size()); });
    Names controls;
    for (std::size_t i = 1; i < rows.size(); ++i)
      controls.push_back(fmt::format("{} {}", rows[i].name, counts[i]));
    context.finding(fmt::format("The tumour and normal panels share {} of {} features. The controls: {}.",
                                counts[0], result.k, cli::joined(controls, ", ")));
    context.figure(
        fmt::format("overlap_{}", result.k),
        fmt::format("Panels of {}. Two seeds differ by the search alone, and two halves of a cohort by "
                    "their samples too.",
                    result.k),
        [&] {
          return svg(report::Bars{"Shared features", cli::each(rows, &Comparison::name), counts, true});
        });
  }
  context.keep("tsne.tsv", [&](io::TsvWriter& out) {
    out.row("samples", "panel", "sample", "label", "x", "y");
    for (const Index c : {0U, 1U}) {
      for (const Index from : {0U, 1U}) {
        keep_embedding(context, out, {tissues[c], tissues[from]}, *cohorts[c],
                       results.back().cohorts[from].panel, args.embedded,
                       fmt::format("tsne_{}_by_{}", tissues[c], tissues[from]),
                       fmt::format("t-SNE of the {} samples, on the {} panel of {}.", tissues[c],
                                   tissues[from], results.back().k));
      }
    }
  });
}

void run_overlap(Args& args, cli::Context& context) {
  if (args.sizes.empty()) throw UsageError("-k needs a number");
  std::ranges::sort(args.sizes);
  args.sizes.erase(std::ranges::unique(args.sizes).begin(), args.sizes.end());
  Monitor& monitor = context.monitor();
  const auto tumour_labels = context.read_sheet_if_given("--tumour-labels");
  const auto normal_labels = context.read_sheet_if_given("--normal-labels");
  auto first =
      context.read_table<float>("--tumour", {.samples = tumour_labels ? tumour_labels->samples : Names()});
  auto second = context.read_table<float>(
      "--normal", {.samples = normal_labels ? normal_labels->samples : Names(), .features = first.features});
  keep_shared_features(first, second, monitor);
  const Cohort tumour(std::move(first), tumour_labels.get(), args.column, monitor);
  const Cohort normal(std::move(second), normal_labels.get(), args.column, monitor);
  const Cohorts cohorts{&tumour, &normal};
  const std::vector<Overlap> results =
      overlap(cohorts, args.sizes, args.holdout, args.options, context.scheduler());

  keep_tables(results, tumour.features, context);
  report_on(results, cohorts, args, context);
  context.write_main([&](io::TsvWriter& out) {
    out.row("k", "comparison", "shared", "jaccard", "expected", "features");
    for (const Overlap& result : results) {
      const auto k = static_cast<double>(result.k);
      for (const auto& [name, shared] : comparisons_of(result)) {
        const auto count = static_cast<double>(shared.size());
        out.row(result.k, name, shared.size(), count / (2 * k - count),
                k * k / static_cast<double>(tumour.features.size()),
                shared.empty() ? "NA" : cli::joined(pick(tumour.features, shared), ","));
      }
    }
  });
}

}  // namespace

void add_overlap(cli::Tool& tool) {
  cli::Command& command =
      tool.command("overlap", "Compare the panels of tumour and normal samples, with controls");
  auto& args = command.args<Args>();
  command.input("--tumour", "A numeric matrix").required();
  command.input("--normal", "Another, with the same features").required();
  command.input("--tumour-labels", "A class for each tumour, for the SVM and the figures");
  command.input("--normal-labels", "Likewise");
  command.option("--column", args.column, "COL", "The labels' column; by default, the first");
  command.takes_matrices();
  add_numbers(command, "-k", args.sizes, cli::between(1, 5000),
              "Features in the panels; the paper has 40,60,80")
      .required()
      .may_change();
  args.add_selection(command);
  args.add_holdout(command);
  args.add_tsne(command);
  command.outputs = {"overlap.tsv", "panels.tsv", "scores.tsv", "tsne.tsv"};
  command.run = [&](cli::Context& context) { run_overlap(args, context); };
}

}  // namespace oncoloom::cae
