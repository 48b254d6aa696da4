#include "oncoloom/vnn/survivors.hpp"

#include <algorithm>
#include <map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {
namespace {

Index position_in(const Names& sorted, const std::string& name) {
  const auto found = std::ranges::lower_bound(sorted, name);
  return found != sorted.end() && *found == name ? static_cast<Index>(found - sorted.begin()) : absent;
}

Stability::Counts count_lists(std::span<const Archive> prunings, const std::string& list) {
  std::map<std::string, Index> times;
  for (const Archive& pruning : prunings) {
    for (const std::string& name : pruning.list(list)) ++times[name];
  }
  Stability::Counts counts;
  for (const auto& [name, count] : times) {
    counts.names.push_back(name);
    counts.counts.push_back(count);
  }
  return counts;
}

/// An array with an entry, at most `most`, for each of `names`.
Indices read_beside(const Archive& model, const std::string& array, const Names& names, std::size_t most) {
  Indices values = model.indices(array, most + 1);
  if (values.size() != names.size()) model.reject(array);
  return values;
}

}  // namespace

double Stability::frequency(const Counts& counts, const std::string& name) const {
  if (prunings < 2) return not_available;
  const Index position = position_in(counts.names, name);
  return position == absent ? 0 : counts.counts[position] / static_cast<double>(prunings);
}

Stability Stability::count(std::span<const Archive> prunings) {
  return {prunings.size(), count_lists(prunings, "terms"), count_lists(prunings, "genes")};
}

Stability Stability::load(const Archive& model) {
  if (!model.lists.contains("stability.terms")) return {};
  const std::size_t count = model.count("stability.prunings");
  const auto read = [&](const std::string& name) {
    return Counts{model.list(name), read_beside(model, name, model.list(name), count)};
  };
  return {count, read("stability.terms"), read("stability.genes")};
}

void Stability::store(Archive& model) const {
  model.set_number("stability.prunings", static_cast<double>(prunings));
  model.lists["stability.terms"] = terms.names;
  model.arrays["stability.terms"] = as_row(terms.counts);
  model.lists["stability.genes"] = genes.names;
  model.arrays["stability.genes"] = as_row(genes.counts);
}

Index GeneGroups::position(const std::string& gene) const { return position_in(genes, gene); }

Indices GeneGroups::sizes() const {
  Indices counts(genes.size() + 1);
  for (const Index group : groups) ++counts[group];
  return counts;
}

GeneGroups GeneGroups::find(const Names& all, const BitMatrix& genotypes, const Names& survivors) {
  const BitMatrix columns = genotypes.transposed();
  const auto pattern = [&](Index gene) {
    return std::vector(columns.row(gene).begin(), columns.row(gene).end());
  };
  std::map<std::vector<Word>, Index> numbers;
  for (const Index gene : NameIndex(all).find(survivors)) numbers.emplace(pattern(gene), numbers.size() + 1);
  const Indices counts = genotypes.column_counts();
  GeneGroups found;
  for (Index gene = 0; gene < all.size(); ++gene) {
    const auto number = numbers.find(pattern(gene));
    if (number == numbers.end()) continue;
    found.genes.push_back(all[gene]);
    found.groups.push_back(number->second);
    found.carriers.push_back(counts[gene]);
  }
  return found;
}

GeneGroups GeneGroups::load(const Archive& model) {
  if (!model.lists.contains("groups.genes")) return {};
  const Names& names = model.list("groups.genes");
  return {names, read_beside(model, "groups.numbers", names, names.size()),
          read_beside(model, "groups.carriers", names, absent)};
}

void GeneGroups::store(Archive& model) const {
  model.lists["groups.genes"] = genes;
  model.arrays["groups.numbers"] = as_row(groups);
  model.arrays["groups.carriers"] = as_row(carriers);
}

Ontology by_gene(const Ontology& ontology) {
  Ontology merged{ontology.terms, genes_of(ontology.genes), ontology.children};
  const NameIndex index(merged.genes);
  Indices places;
  for (const std::string& feature : ontology.genes) places.push_back(index.find(gene_of(feature)));
  for (const Indices& features : ontology.annotations) {
    Indices& own = merged.annotations.emplace_back(pick(places, features));
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
  }
  return merged;
}

Indices count_genes_below(const Ontology& ontology) {
  const BitMatrix below = by_gene(ontology).genes_below();
  Indices counts;
  for (std::size_t term = 0; term < below.rows(); ++term)
    counts.push_back(compute::count_ones(below.row(term)));
  return counts;
}

std::vector<GeneSet> term_sets(const Ontology& ontology, bool leaves_only) {
  const Ontology merged = by_gene(ontology);
  const BitMatrix below = merged.genes_below();
  if (!leaves_only) {
    double members = 0;
    for (std::size_t term = 0; term < below.rows(); ++term) members += compute::count_ones(below.row(term));
    require_memory(members * sizeof(std::string), "listing the genes below each term");
  }
  std::vector<GeneSet> sets;
  for (std::size_t term = merged.terms.size(); term-- > 0;) {
    if (leaves_only && !merged.children[term].empty()) continue;
    Indices genes;
    for_each_one(below.row(term), [&](Index gene) { genes.push_back(gene); });
    if (!genes.empty()) sets.push_back({merged.terms[term], pick(merged.genes, genes)});
  }
  return sets;
}

}  // namespace oncoloom::vnn
