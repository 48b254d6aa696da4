#include "oncoloom/vnn/combos.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "oncoloom/vnn/survivors.hpp"

namespace oncoloom::vnn {
namespace {

void report_synergy(const SynergyCheck& check, const std::string& score, cli::Context& context) {
  context.finding(fmt::format("{} of them have a measured {}.", check.proposed.size(), score));
  if (std::isnan(check.p)) return;
  context.finding(
      fmt::format("Its median is {:.3g}, beside {:.3g} in {} other pairs (p = {:.2g}, which takes the pairs "
                  "as independent).",
                  stats::quantile(check.proposed, 0.5), stats::quantile(check.others, 0.5),
                  check.others.size(), check.p));
  context.figure("synergy", "Measured synergy, as each pair's mean.", [&] {
    return svg(report::Boxes{score, {"parallel subsystems", "other pairs"}, {check.proposed, check.others}});
  });
}

void draw_ancestors(const std::vector<Combination>& pairs, const Ontology& ontology, const TermNames& names,
                    cli::Context& context) {
  if (pairs.empty()) return;
  context.figure("ancestors", "The terms at which the most pairs meet.", [&] {
    std::vector<double> counts(ontology.terms.size(), not_available);
    for (const Combination& pair : pairs) {
      counts[pair.ancestor] = std::isnan(counts[pair.ancestor]) ? 1 : counts[pair.ancestor] + 1;
    }
    const Indices leading = largest(counts, 15);
    return svg(report::Bars{
        "Pairs of drugs", cli::each(leading, [&](Index term) { return called(names, ontology.terms[term]); }),
        pick(counts, leading)});
  });
}

void find_combinations(cli::Context& context) {
  const Model model(context.read_model());
  const Ontology ontology = by_gene(model.ontology());
  const TermNames names = context.read_name_map_if_given("--term-names");
  const std::vector<GeneSet> targets = io::read_drug_targets(context.input("--targets"), context.monitor());
  const io::Synergy synergy = context.has("--synergy")
                                  ? io::read_synergy(context.input("--synergy"), context.monitor())
                                  : io::Synergy();
  std::vector<Combination> pairs = combinations(ontology, targets, context.monitor());

  state_evidence(model, context);
  context.finding(fmt::format("{} pairs of drugs have targets in parallel subsystems.", pairs.size()));
  if (pairs.empty()) context.monitor().warn("no two drugs have targets in parallel surviving terms");
  const bool measured = !synergy.scores.empty();
  const SynergyCheck check =
      measured ? join_synergy(pairs, targets, synergy, context.monitor()) : SynergyCheck();
  if (measured) report_synergy(check, synergy.scores[0], context);
  draw_ancestors(pairs, ontology, names, context);
  const Indices sizes = count_genes_below(ontology);
  const Names titles = cli::each(ontology.terms, [&](const std::string& id) { return called(names, id); });
  const auto write_pair = [&](io::TsvWriter& out, std::size_t i) {
    const auto& [first, second, ancestor, found] = pairs[i];
    for (const std::string* text :
         {&targets[first.drug].name, &targets[second.drug].name, &ontology.genes[first.gene],
          &ontology.genes[second.gene], &ontology.terms[first.term], &ontology.terms[second.term],
          &ontology.terms[ancestor], &titles[ancestor]}) {
      out.cell(*text);
    }
    out.cell(sizes[ancestor]);
    if (measured) out.cell(found == absent ? 0 : check.measurements[found]);
    for (std::size_t k = 0; k < synergy.scores.size(); ++k)
      out.cell(found == absent ? not_available : check.means(found, k));
    out.end_row();
  };
  context.write_main([&](io::TsvWriter& out) {
    for (const char* title : {"drug_a", "drug_b", "target_a", "target_b", "term_a", "term_b", "ancestor",
                              "ancestor_name", "ancestor_genes"}) {
      out.cell(title);
    }
    if (measured) out.cell("measurements");
    for (const std::string& score : synergy.scores) out.cell(score);
    out.end_row();
    out.rows(pairs.size(), write_pair);
  });
}

}  // namespace

void add_combos(cli::Tool& tool) {
  cli::Command& command =
      tool.command("combos", "Pair drugs whose targets lie in parallel surviving subsystems");
  add_model_flag(command);
  command.input("--targets", "Lines of: drug, gene").required();
  command.input("--synergy", "Measured pairs, under a header: drug1, drug2, and scores such as ZIP or Bliss");
  command.input("--term-names", "Lines of: term, name");
  command.outputs = {"combinations.tsv"};
  command.run = find_combinations;
}

}  // namespace oncoloom::vnn
