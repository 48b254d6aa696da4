#include "oncoloom/loa/genes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "oncoloom/core/error.hpp"

namespace oncoloom::loa {
namespace {

/// Each gene's variants, whether it gives their places or their names.
std::vector<Gene> match(const io::Genotypes& genotypes, const std::vector<io::GeneRegion>& regions,
                        Names& unknown) {
  Names ids;
  for (const auto& region : regions) ids.append_range(region.variants);
  const std::vector<Indices> named = genotypes.variants().named(ids);
  std::vector<Gene> genes;
  std::size_t next = 0;
  for (const auto& region : regions) {
    Indices variants = genotypes.variants().within(region.spans);
    for (const auto& id : region.variants) {
      const Indices& found = named[next++];
      if (found.empty()) unknown.push_back(id);
      variants.append_range(found);
    }
    std::ranges::sort(variants);
    variants.erase(std::unique(variants.begin(), variants.end()), variants.end());
    genes.push_back({region.name, std::move(variants)});
  }
  return genes;
}

[[noreturn]] void reject_names(const io::Genotypes& genotypes, const Selection& selection) {
  const io::Variant variant = genotypes.variants()[0];
  const io::GeneRegion& gene = selection.genes.front();
  if (gene.spans.empty()) {
    throw InputError(fmt::format("no set names a variant of {}: {} lists {}, and the first variant is {}",
                                 genotypes.source, gene.name, preview(gene.variants), variant.id),
                     "name variants as the genotypes do, or as chrom:pos:ref:alt in the same genome build");
  }
  if (variant.chromosome.empty()) {
    throw InputError(
        fmt::format("{}: a name such as {} does not give a variant's place", genotypes.source, variant.id),
        "name variants chrom:pos:ref:alt, add chrom and pos columns, or give a set list as --genes");
  }
  Names theirs;
  for (const auto& region : selection.genes) theirs.push_back(region.spans.front().chromosome);
  throw InputError(
      fmt::format("the chromosome names do not match: {} has {}, and the genes are on {}", genotypes.source,
                  preview(genotypes.variants().chromosomes()), preview(distinct(theirs))),
      "rename one side's chromosomes (a chr prefix does not matter), and check the genome build");
}

/// A whole annotation against a panel leaves most genes empty too, but then most variants are in a gene.
void check_fit(const io::Genotypes& genotypes, const Selection& selection, const std::vector<Gene>& genes) {
  const io::Variants& variants = genotypes.variants();
  const NameIndex chromosomes(variants.chromosomes());
  std::vector<bool> in_gene(variants.size());
  std::size_t found = 0;
  Indices missed;
  for (Index g = 0; g < genes.size(); ++g) {
    for (const Index v : genes[g].variants) in_gene[v] = true;
    const auto& spans = selection.genes[g].spans;
    found += genes[g].variants.empty() ? 0 : 1;
    if (genes[g].variants.empty() && !spans.empty() && chromosomes.find(spans[0].chromosome) != absent) {
      missed.push_back(g);
    }
  }
  if (found == 0 && missed.empty()) reject_names(genotypes, selection);
  const auto covered = static_cast<std::size_t>(std::count(in_gene.begin(), in_gene.end(), true));
  if (found > 0 && (selection.allow_empty || missed.size() <= found || 3 * covered >= variants.size()))
    return;
  const io::GeneRegion& gene = selection.genes[missed.front()];
  throw InputError(
      fmt::format(
          "{} of the {} genes on the chromosomes of {} cover no variant, such as {} at {}:{}-{}, and {} of "
          "its {} variants are in no gene",
          missed.size(), missed.size() + found, genotypes.source, gene.name, gene.spans[0].chromosome,
          gene.spans[0].first, gene.spans[0].last, variants.size() - covered, variants.size()),
      std::string("check that both files use the same genome build") +
          (found > 0 ? "; if they do, give --allow-empty-genes" : ""));
}

}  // namespace

void Selection::keep(const Names& names, const std::string& source, Monitor& monitor) {
  std::set<std::string> wanted;
  std::set<std::string> present;
  for (const auto& name : names) wanted.insert(lower_case(name));
  std::erase_if(genes, [&](const auto& gene) { return !wanted.contains(lower_case(gene.name)); });
  for (const auto& gene : genes) present.insert(lower_case(gene.name));
  Names unknown = distinct(names);
  std::erase_if(unknown, [&](const std::string& name) { return present.contains(lower_case(name)); });
  if (genes.empty()) throw InputError(fmt::format("{} has no gene called {}", source, preview(unknown)));
  monitor.dropped(fmt::format("names that no gene of {} has", source), unknown);
}

std::vector<io::Span> Selection::spans() const {
  if (!regions.empty()) return regions;
  std::vector<io::Span> all;
  for (const auto& gene : genes) all.append_range(gene.spans);
  return all;
}

std::vector<Gene> locate_genes(const io::Genotypes& genotypes, const Selection& selection, Monitor& monitor) {
  Names unknown;
  std::vector<Gene> genes = match(genotypes, selection.genes, unknown);
  if (selection.regions.empty()) {
    check_fit(genotypes, selection, genes);
    Names empty;
    for (const Gene& gene : genes) {
      if (gene.variants.empty()) empty.push_back(gene.name);
    }
    monitor.dropped(fmt::format("listed variants that {} lacks", genotypes.source), distinct(unknown));
    monitor.dropped(fmt::format("genes that cover no variant of {}", genotypes.source), distinct(empty));
  } else {
    const Indices inside = genotypes.variants().within(selection.regions);
    for (Gene& gene : genes) {
      std::erase_if(gene.variants, [&](Index v) { return !std::ranges::binary_search(inside, v); });
    }
  }
  std::erase_if(genes, [](const Gene& gene) { return gene.variants.empty(); });
  if (genes.empty()) {
    throw InputError(fmt::format("no gene has a variant of {} within --region", genotypes.source),
                     "check that all use the same genome build and chromosome names");
  }
  std::ranges::sort(genes, {}, [](const Gene& gene) { return std::tie(gene.variants.front(), gene.name); });
  return genes;
}

}  // namespace oncoloom::loa
