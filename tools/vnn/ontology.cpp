#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/drugcell.hpp"
#include "oncoloom/vnn/curate.hpp"
#include "oncoloom/vnn/survivors.hpp"

namespace oncoloom::vnn {
namespace {

struct Args {
  CurationOptions options;
  std::string name_space = "auto";
  Names excluded;
};

void check_flags(const cli::Context& context) {
  if (context.has("--obo") == context.has("--gmt") || context.has("--obo") != context.has("--gaf")) {
    throw UsageError("give either --obo with --gaf, or --gmt");
  }
  if (context.has("--parents") && !context.has("--gmt")) throw UsageError("--parents needs --gmt");
  if (context.has("--genes") && context.has("--gene2id"))
    throw UsageError("give --genes or --gene2id, not both");
}

OntologyLinks read_links(const Args& args, TermNames& names, const cli::Context& context) {
  Monitor& monitor = context.monitor();
  OntologyLinks links;
  if (context.has("--obo")) {
    const io::Obo obo = io::read_obo(context.input("--obo"));
    for (const auto& [id, term] : obo.terms) {
      if (!term.name.empty()) names[id] = term.name;
    }
    links =
        annotate(obo, io::read_gaf(context.input("--gaf"), args.excluded, monitor), args.name_space, monitor);
    links.source = context.input("--obo").name();
  } else {
    const io::Source& gmt = context.input("--gmt");
    const std::vector<GeneSet> sets = io::read_gene_sets(gmt, monitor);
    const bool linked = context.has("--parents");
    links = linked ? link_sets(sets, io::read_parent_links(context.input("--parents"), monitor),
                               io::read_gmt_ids(gmt), monitor)
                   : link_sets(sets, {}, {}, monitor);
    links.source = context.input(linked ? "--parents" : "--gmt").name();
  }
  if (context.has("--genes"))
    restrict_genes(links, context.read_names_if_given("--genes", io::Listing::features), monitor);
  if (context.has("--gene2id"))
    restrict_genes(links, io::read_index(context.input("--gene2id"), monitor), monitor);
  return links;
}

void build_ontology(const Args& args, cli::Context& context) {
  check_flags(context);
  TermNames names;
  CurationOptions options = args.options;
  options.by_containment = context.has("--gmt") && !context.has("--parents");
  const Ontology ontology = curate(read_links(args, names, context), options, context.monitor());
  const OntologyLinks links = ontology.links();
  const std::string summary =
      fmt::format("The hierarchy has {} terms with {} links between them, and {} genes with {} annotations.",
                  ontology.terms.size(), links.children.size(), ontology.genes.size(), links.genes.size());
  context.announce(summary);

  const Indices sizes = context.keeps() ? count_genes_below(ontology) : Indices();
  context.keep("terms.tsv", [&](io::TsvWriter& out) {
    out.row("term", "name", "genes_below");
    for (std::size_t term = sizes.size(); term-- > 0;)
      out.row(ontology.terms[term], called(names, ontology.terms[term]), sizes[term]);
  });
  context.figure("sizes", "The terms, by the genes at or below them.", [&] {
    return svg(report::Histogram{"Genes, log10", "Terms",
                                 cli::each(sizes, [](Index size) { return std::log10(size); })});
  });
  draw_hierarchy(ontology, names, context);
  context.write_main([&](io::TsvWriter& out) { write_ontology(out, links); });
}

}  // namespace

void add_ontology(cli::Tool& tool) {
  cli::Command& command =
      tool.command("ontology", "Build a hierarchy from OBO and GAF files, or from gene sets");
  auto& args = command.args<Args>();
  command.input("--obo", "An ontology, such as go-basic.obo");
  command.input("--gaf", "Its annotations to genes");
  command.input("--gmt", "Gene sets, in place of those two");
  command.input("--parents", "Lines of: parent, child; without them, a set lies below any that contains it");
  command.input("--genes", "Keep only these genes: a list, or the genotypes");
  command.input("--gene2id", "The same, as DrugCell's index of genes");
  command.option("--namespace", args.name_space, "NAME",
                 "Of the OBO, or all; auto is biological_process if it has one");
  command.option("--exclude-evidence", args.excluded, "A,B",
                 "Evidence codes of the GAF that do not count, such as IEA");
  command.option("--min-genes", args.options.min_genes, cli::at_least(1),
                 "The fewest genes at or below a term");
  command.option("--min-distinct", args.options.min_distinct, cli::at_least(0),
                 "The fewest that a term must add to its largest child's");
  command.option("--max-height", args.options.max_height, cli::at_least(0),
                 "The most links from the root to a leaf; 0 is any number");
  command.paper_preset = [&args] { args.options = CurationOptions::paper(); };
  command.outputs = {"ontology.tsv", "terms.tsv", "hierarchy.dot"};
  command.run = [&](cli::Context& context) { build_ontology(args, context); };
}

}  // namespace oncoloom::vnn
