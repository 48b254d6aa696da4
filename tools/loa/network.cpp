#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "inputs.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/loa/inspect.hpp"
#include "oncoloom/report/genomic.hpp"

namespace oncoloom::loa {
namespace {

struct Args : StudyArgs {
  Approach approach = Approach::gmf_pca;
};

/// As SciPy's linkage(): leaves count from 0, and each row makes the next cluster.
void write_tree(const Inspection& gene, io::TsvWriter& out) {
  Indices parent = all_indices(2 * gene.variants.size());
  Indices sizes(gene.variants.size(), 1);
  const auto root = [&](Index i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  out.row("first", "second", "height", "size");
  for (const Merge& merge : gene.tree) {
    const auto [low, high] = std::minmax({root(merge.first), root(merge.second)});
    parent[low] = parent[high] = static_cast<Index>(sizes.size());
    sizes.push_back(sizes[low] + sizes[high]);
    out.row(low, high, merge.height, sizes.back());
  }
}

/// The variants with the strongest links, one for each set of carriers, by module and position.
Indices most_linked(const Inspection& gene, std::size_t most) {
  std::vector<double> strengths(gene.variants.size(), not_available);
  std::vector<bool> seen(gene.node_loa.rows());
  for (std::size_t v = 0; v < strengths.size(); ++v) {
    if (seen[gene.node_of[v]]) continue;
    seen[gene.node_of[v]] = true;
    strengths[v] = 0;
    for (const float value : gene.node_loa.row(gene.node_of[v])) strengths[v] += value * value;
  }
  Indices chosen = largest(strengths, most);
  std::ranges::sort(chosen, {}, [&](Index v) { return std::pair(gene.modules[v], v); });
  return chosen;
}

std::string draw_matrix(const Inspection& gene, const Names& ids) {
  const Indices shown = most_linked(gene, 30);
  report::Heatmap heatmap{"LOA", {}, pick(ids, shown), Matrix<double>(shown.size(), shown.size())};
  for (std::size_t i = 0; i < shown.size(); ++i) {
    heatmap.rows.push_back(fmt::format("{} ({})", ids[shown[i]], gene.modules[shown[i]] + 1));
    for (std::size_t j = 0; j < shown.size(); ++j) heatmap.values(i, j) = gene.loa(shown[i], shown[j]);
  }
  return svg(heatmap);
}

std::string draw_links(const Inspection& gene, const Names& ids) {
  const Indices shown = most_linked(gene, 30);
  std::vector<report::Graph::Edge> edges;
  std::vector<double> strengths;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const float loa = gene.loa(shown[i], shown[j]);
      edges.push_back({ids[shown[j]], ids[shown[i]], loa < 0});
      strengths.push_back(loa == 0 ? not_available : std::abs(loa));
    }
  }
  return svg(report::Graph{.edges = pick(edges, largest(strengths, 50))});
}

std::string draw_embedding(const Inspection& gene) {
  report::Scatter plot{"Dimension 1", "Dimension 2"};
  for (std::size_t v = 0; v < gene.variants.size(); ++v) {
    const Index module = gene.modules[v];
    if (module == plot.series.size()) plot.series.push_back({fmt::format("module {}", module + 1)});
    plot.series[module].x.push_back(gene.embedding(0, v));
    plot.series[module].y.push_back(gene.embedding(1, v));
  }
  return svg(plot);
}

void report_on(const Inspection& gene, const Names& ids, Approach approach, cli::Context& context) {
  Indices sizes(std::ranges::max(gene.modules) + 1);
  for (const Index module : gene.modules) ++sizes[module];
  context.finding(
      fmt::format("{} divides the {} variants of {} into modules of {}. The network is that of the training "
                  "half; the modules command tests them.",
                  name_of(approach), ids.size(), gene.gene,
                  cli::joined(cli::each(sizes, [](Index size) { return std::to_string(size); }), ", ")));
  context.figure("network",
                 "The strongest links among the most linked variants: carried together more in cases "
                 "(solid), or less (dashed).",
                 [&] { return draw_links(gene, ids); });
  context.figure(
      "loa",
      "LOA among the most linked variants, with their modules. Red pairs are carried together more in cases.",
      [&] { return draw_matrix(gene, ids); });
  context.figure("embedding", "The variants in the first two dimensions of the embedding.",
                 [&] { return draw_embedding(gene); });
  context.figure("dendrogram", "Ward's tree of the variants, coloured by module.",
                 [&] { return svg(report::Dendrogram{"Height", ids, gene.modules, gene.tree}); });
}

void write_embedding(const Inspection& gene, const io::Variants& variants, io::TsvWriter& out) {
  for (const char* title :
       {"variant", "chromosome", "position", "allele", "train_cases", "train_controls", "module"}) {
    out.cell(title);
  }
  for (std::size_t d = 0; d < gene.embedding.rows(); ++d) out.cell(fmt::format("dim{}", d + 1));
  out.end_row();
  for (std::size_t v = 0; v < gene.variants.size(); ++v) {
    describe(variants[gene.variants[v]], gene.of_ref[v], out);
    for (const Index count : {gene.cases[v], gene.controls[v], gene.modules[v] + 1}) out.cell(count);
    for (const double value : gene.embedding.column(v)) out.cell(value);
    out.end_row();
  }
}

}  // namespace

void add_network(cli::Tool& tool) {
  cli::Command& command = tool.command("network", "Show one gene's LOA matrix, embedding and dendrogram");
  auto& args = command.args<Args>();
  command.option("--gene", args.genes, "NAME", "The gene").required();
  add_study_flags(command, args);
  cli::Choices<Approach> choices;
  for (const Approach approach : {Approach::lcw_sg, Approach::gmf_nmf, Approach::gmf_pca}) {
    choices.emplace_back(name_of(approach), approach);
  }
  command.option("--approach", args.approach, choices, "How the variants are embedded");
  command.outputs = {"embedding.tsv", "loa.tsv", "tree.tsv"};

  command.run = [&](cli::Context& context) {
    if (args.genes.size() != 1) throw UsageError("--gene: expected one gene");
    Inputs inputs(command, context, args.options.trait);
    Selection selection;
    const Cohort cohort = inputs.open(args, selection);
    const Inspection gene = inspect(cohort, selection, args.approach, args.options, context.scheduler());
    const io::Variants& variants = cohort.genotypes.variants();
    const Names ids = cli::each(gene.variants, [&](Index v) { return std::string(variants[v].id); });
    report_on(gene, ids, args.approach, context);
    context.keep("loa.tsv", [&](io::TsvWriter& out) {
      out.table(Labels{.samples = ids, .features = ids}, "variant",
                [&](std::size_t a, std::size_t b) { return gene.loa(a, b); });
    });
    context.keep("tree.tsv", [&](io::TsvWriter& out) { write_tree(gene, out); });
    context.write_main([&](io::TsvWriter& out) { write_embedding(gene, variants, out); });
  };
}

}  // namespace oncoloom::loa
