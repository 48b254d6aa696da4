#include "oncoloom/vnn/survivors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/report/figures.hpp"

namespace oncoloom::vnn {
namespace {

std::string verdict(const Model& model) {
  const Evidence& evidence = model.evidence();
  if (!model.readout()) {
    return "The surviving genes were not checked on held-out cell lines, so they may be mere identifiers of "
           "the screened ones.";
  }
  if (std::isnan(evidence.p)) {
    return "The surviving genes were not checked, which takes folds and ten cell lines. New cell lines get "
           "each drug's mean.";
  }
  const std::string figures = fmt::format(
      "on held-out cell lines their correlation within drugs is {} (p = {:.2g})",
      std::isnan(evidence.within_drug_pearson) ? "undefined"
                                               : fmt::format("{:.3f}", evidence.within_drug_pearson),
      evidence.p);
  if (evidence.found()) return fmt::format("The surviving genes carry evidence: {}.", figures);
  return fmt::format(
      "The surviving genes carry no evidence: {}. They only identify the screened cell lines, and new ones "
      "get each drug's mean.",
      figures);
}

report::Graph graph_of(const Ontology& ontology, const TermNames& names) {
  // Two terms may share a name, so the id stays in the label.
  const auto label = [&](const std::string& id) {
    return called(names, id) == id ? id : fmt::format("{} {}", id, called(names, id));
  };
  report::Graph graph{.hierarchy = true};
  for (std::size_t term = ontology.terms.size(); term-- > 0;) {
    for (const Index child : ontology.children[term])
      graph.edges.push_back({label(ontology.terms[term]), label(ontology.terms[child])});
  }
  return graph;
}

}  // namespace

void write_ontology(io::TsvWriter& out, const OntologyLinks& links) {
  out.row("term", "member", "type");
  for (const auto& link : links.children) out.row(link.term, link.member, "default");
  for (const auto& link : links.genes) out.row(link.term, link.member, "gene");
}

void write_gmt_row(io::TsvWriter& out, const GeneSet& set, std::string_view description) {
  out.cell(set.name);
  out.cell(description);
  for (const std::string& gene : set.genes) out.cell(gene);
  out.end_row();
}

std::string_view question_of(Split split) {
  if (split == Split::pairs) return "untested pairs of screened cell lines";
  return split == Split::cells ? "new cell lines" : "new drugs";
}

void state_evidence(const Model& model, cli::Context& context) { context.announce(verdict(model)); }

const std::string& called(const TermNames& names, const std::string& id) {
  const auto found = names.find(id);
  return found == names.end() ? id : found->second;
}

void draw_hierarchy(const Ontology& ontology, const TermNames& names, cli::Context& context) {
  constexpr std::size_t most_terms_drawn = 150;
  if (!context.keeps()) return;
  context.keep_bytes("hierarchy.dot", dot(graph_of(ontology, names)));
  if (ontology.terms.size() == 1 || ontology.terms.size() > most_terms_drawn) return;
  context.figure("hierarchy", "The terms, from the root. One with several parents is repeated in grey.",
                 [&] { return svg(graph_of(ontology, names)); });
}

void write_stability(io::TsvWriter& out, const Model& model) {
  const Stability stability = Stability::load(model.archive());
  out.row("type", "name", "frequency", "survived", "prunings", "in_model");
  const auto write = [&](std::string_view type, const Stability::Counts& counts, const Names& in_model) {
    const NameIndex kept(in_model);
    for (const Index i : largest(counts.counts, counts.counts.size())) {
      const std::string& name = counts.names[i];
      out.row(type, name, stability.frequency(counts, name), counts.counts[i], stability.prunings,
              kept.find(name) != absent ? 1 : 0);
    }
  };
  write("term", stability.terms, model.ontology().terms);
  write("gene", stability.genes, model.ontology().genes);
}

void write_gene_groups(io::TsvWriter& out, const Model& model) {
  const GeneGroups groups = GeneGroups::load(model.archive());
  const Indices sizes = groups.sizes();
  Indices order = indices_where(groups.genes.size(), [&](Index i) { return sizes[groups.groups[i]] > 1; });
  std::ranges::stable_sort(order, {}, [&](Index i) { return groups.groups[i]; });
  const NameIndex kept(model.ontology().genes);
  out.row("group", "gene", "carriers", "in_model");
  for (const Index i : order) {
    out.row(groups.groups[i], groups.genes[i], groups.carriers[i],
            kept.find(groups.genes[i]) != absent ? 1 : 0);
  }
}

}  // namespace oncoloom::vnn
