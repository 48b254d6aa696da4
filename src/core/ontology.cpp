#include "oncoloom/core/ontology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "oncoloom/core/error.hpp"

namespace oncoloom {
namespace {

using Lists = std::vector<Indices>;

/// Numbers names as they come, and afterwards in order.
class Numbers {
 public:
  Index of(const std::string& name) {
    if (last_ != absent && names_[last_] == name) return last_;
    last_ = slots_.find(name, names_);
    if (last_ != absent) return last_;
    names_.push_back(name);
    return last_ = slots_.add_next(names_);
  }

  /// Returns the names in order, and sets each number's place among them.
  Names sorted(Indices& places) const {
    const Indices order = order_by_name(names_);
    places.resize(order.size());
    for (Index i = 0; i < order.size(); ++i) places[order[i]] = i;
    return pick(names_, order);
  }

 private:
  Names names_;
  NameSlots slots_;
  Index last_ = absent;
};

using Pairs = std::vector<std::pair<Index, Index>>;

/// For each term, the ascending distinct places of its members.
Lists group_members(const Pairs& links, const Indices& terms, const Indices& members) {
  Lists lists(terms.size());
  for (const auto& [term, member] : links) lists[terms[term]].push_back(members[member]);
  for (Indices& list : lists) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return lists;
}

/// Follows unplaced children, of which every unplaced term has one, until a term recurs.
[[noreturn]] void reject_cycle(const std::string& source, const Names& terms, const Lists& children,
                               const Indices& waiting) {
  const auto unplaced = [&](Index term) { return waiting[term] > 0; };
  Indices path;
  Index term = indices_where(terms.size(), unplaced).front();
  for (std::vector<bool> on_path(terms.size()); !on_path[term];) {
    on_path[path.emplace_back(term)] = true;
    term = *std::ranges::find_if(children[term], unplaced);
  }
  path.erase(path.begin(), std::ranges::find(path, term));
  throw InputError(fmt::format("{}: the terms form a cycle: {}", source, preview(pick(terms, path), 10)));
}

}  // namespace

NumberedLinks NumberedLinks::of(const OntologyLinks& links) {
  if (links.genes.empty()) throw InputError(links.source + ": no term has a gene");
  Numbers terms;
  Numbers genes;
  Pairs children;
  Pairs annotations;
  for (const auto& link : links.children) children.emplace_back(terms.of(link.term), terms.of(link.member));
  for (const auto& link : links.genes) annotations.emplace_back(terms.of(link.term), genes.of(link.member));
  Indices term_places;
  Indices gene_places;
  return {terms.sorted(term_places), genes.sorted(gene_places),
          group_members(children, term_places, term_places),
          group_members(annotations, term_places, gene_places)};
}

Ontology Ontology::build(const OntologyLinks& links) { return build(NumberedLinks::of(links), links.source); }

Ontology Ontology::build(NumberedLinks links, const std::string& source) {
  const Names& terms = links.terms;
  const Lists& children = links.children;
  Lists& annotations = links.annotations;
  Ontology ontology{.genes = std::move(links.genes)};
  Lists parents(terms.size());
  Indices waiting(terms.size());  // children not yet placed
  for (Index term = 0; term < terms.size(); ++term) {
    waiting[term] = static_cast<Index>(children[term].size());
    for (const Index child : children[term]) parents[child].push_back(term);
  }
  Indices position(terms.size(), absent);
  Indices level = indices_where(terms.size(), [&](Index term) { return waiting[term] == 0; });
  Names roots;
  while (!level.empty()) {
    Indices above;
    for (const Index term : level) {
      for (const Index parent : parents[term]) {
        if (--waiting[parent] == 0) above.push_back(parent);
      }
      Indices below = pick(position, children[term]);
      std::erase(below, absent);
      if (below.empty() && annotations[term].empty()) continue;
      std::ranges::sort(below);
      position[term] = static_cast<Index>(ontology.terms.size());
      ontology.terms.push_back(terms[term]);
      ontology.children.push_back(std::move(below));
      ontology.annotations.push_back(std::move(annotations[term]));
      if (parents[term].empty()) roots.push_back(terms[term]);
    }
    std::ranges::sort(above);
    level = std::move(above);
  }
  if (std::ranges::max(waiting) > 0) reject_cycle(source, terms, children, waiting);
  if (roots.size() > 1) {
    throw InputError(fmt::format("{}: {} terms have no parent: {}", source, roots.size(), preview(roots, 10)),
                     "the hierarchy needs one root; add a term above these");
  }
  return ontology;
}

OntologyLinks Ontology::links() const {
  OntologyLinks named;
  std::size_t count = 0;
  for (const Indices& own : annotations) count += own.size();
  named.genes.reserve(count);
  for (std::size_t term = terms.size(); term-- > 0;) {
    for (const Index child : children[term]) named.children.push_back({terms[term], terms[child]});
    for (const Index gene : annotations[term]) named.genes.push_back({terms[term], genes[gene]});
  }
  return named;
}

BitMatrix Ontology::genes_below() const {
  BitMatrix below(terms.size(), genes.size());
  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (const Index gene : annotations[term]) below.set(term, gene);
    for (const Index child : children[term]) {
      std::ranges::transform(below.row(term), below.row(child), below.row(term).begin(), std::bit_or());
    }
  }
  return below;
}

Ontology Ontology::with_genes(const Indices& kept) const {
  Indices gene_place(genes.size(), absent);
  for (Index i = 0; i < kept.size(); ++i) gene_place[kept[i]] = i;
  Ontology left{.genes = pick(genes, kept)};
  Indices term_place(terms.size(), absent);
  for (std::size_t term = 0; term < terms.size(); ++term) {
    Indices below = pick(term_place, children[term]);
    Indices own = pick(gene_place, annotations[term]);
    std::erase(below, absent);
    std::erase(own, absent);
    if (below.empty() && own.empty() && term + 1 < terms.size()) continue;
    term_place[term] = static_cast<Index>(left.terms.size());
    left.terms.push_back(terms[term]);
    left.children.push_back(std::move(below));
    left.annotations.push_back(std::move(own));
  }
  return left;
}

}  // namespace oncoloom
