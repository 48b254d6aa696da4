#include "oncoloom/cevae/activity.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/io/annotations.hpp"

namespace oncoloom::cevae {

void add_activity(cli::Tool& tool) {
  cli::Command& command = tool.command("activity", "Score each gene set's activity in each sample");
  auto& options = command.args<ActivityOptions>();
  command.input("--expression", "A matrix of counts, TPM or the like, or log2(x + 1) of them").required();
  command.input("--gene-sets", "A GMT file").required();
  command.takes_matrices();
  command.option(
      "--input-scale", options.input_scale,
      cli::Choices<Scale>{{"auto", Scale::automatic}, {"linear", Scale::linear}, {"log2", Scale::log2}},
      "The matrix's scale; auto is log2 if it stays below 30");
  command.option("--score-scale", options.score_scale,
                 cli::Choices<Scale>{{"log2", Scale::log2}, {"linear", Scale::linear}},
                 "The scale to correlate and score on");
  command.option("--min-expression", options.min_expression, cli::not_negative,
                 "Leave out genes with a lower linear mean");
  command.outputs = {"activity.tsv", "members.tsv", "sets.tsv"};

  command.run = [&](cli::Context& context) {
    const std::vector<GeneSet> sets = io::read_gene_sets(context.input("--gene-sets"), context.monitor());
    std::unordered_set<std::string_view> genes;
    for (const GeneSet& set : sets) genes.insert(set.genes.begin(), set.genes.end());
    auto expression =
        context.read_table<double>("--expression", {.features = Names(genes.begin(), genes.end())});
    context.begin();
    const Activity result = activity(std::move(expression), sets, options, context.monitor());

    for (const auto& set : cli::first(result.coverage, 10)) {
      context.monitor().note(fmt::format("{}: {} genes, {} in the matrix, {} usable, {} in the core", set.set,
                                         set.genes, set.matched, set.usable, set.core));
    }
    const Names& names = result.scores.features;
    context.finding(fmt::format("{} gene sets were scored in {} samples. Each score averages 1.",
                                names.size(), result.scores.samples.size()));
    context.figure("activity", "The scores of up to 25 sets.", [&] {
      report::Boxes boxes{"Activity", cli::first(names, 25)};
      for (std::size_t j = 0; j < boxes.names.size(); ++j) {
        boxes.values.push_back(result.scores.values.column(j));
      }
      return svg(boxes);
    });
    context.keep("members.tsv", [&](io::TsvWriter& out) {
      out.row("set", "gene", "connectivity", "core");
      for (std::size_t set = 0; set < names.size(); ++set) {
        for (const auto& [gene, connectivity, core] : result.members[set]) {
          out.row(names[set], result.genes[gene], connectivity, core);
        }
      }
    });
    context.keep("sets.tsv", [&](io::TsvWriter& out) {
      out.row("set", "genes", "matched", "usable", "core");
      for (const auto& set : result.coverage) out.row(set.set, set.genes, set.matched, set.usable, set.core);
    });
    context.show("sets.tsv", "The genes of each set");
    context.show("activity.tsv", "Scores");
    context.write_main([&](io::TsvWriter& out) { out.table(result.scores); });
  };
}

}  // namespace oncoloom::cevae
