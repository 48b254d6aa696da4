#include "oncoloom/vnn/curate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::vnn {
namespace {

using Link = OntologyLinks::Link;

/// The distinct names on one side of some links.
Names side(const std::vector<Link>& links, std::string Link::* field) {
  std::set<std::string_view> names;
  for (const Link& link : links) names.insert(link.*field);
  return {names.begin(), names.end()};
}

/// Empty for all of them.
std::string chosen_namespace(const io::Obo& obo, const std::string& asked) {
  std::set<std::string> spaces;
  for (const auto& [id, term] : obo.terms) spaces.insert(term.name_space);
  if (asked == "auto") return spaces.contains("biological_process") ? "biological_process" : "";
  if (asked == "all") return "";
  if (!spaces.contains(asked)) {
    throw InputError(fmt::format("the ontology has no namespace \"{}\"", asked),
                     "it has " + preview(Names(spaces.begin(), spaces.end()), 8));
  }
  return asked;
}

/// The terms without a parent that have a gene at or below them.
Names roots_of(const OntologyLinks& links) {
  std::multimap<std::string_view, std::string_view> parents;
  for (const Link& link : links.children) parents.emplace(link.member, link.term);
  std::set<std::string_view> seen;
  for (const Link& link : links.genes) seen.insert(link.term);
  std::vector<std::string_view> waiting(seen.begin(), seen.end());
  Names roots;
  while (!waiting.empty()) {
    const std::string_view term = waiting.back();
    waiting.pop_back();
    const auto [first, last] = parents.equal_range(term);
    if (first == last) roots.emplace_back(term);
    for (auto link = first; link != last; ++link) {
      if (seen.insert(link->second).second) waiting.push_back(link->second);
    }
  }
  return distinct(std::move(roots));
}

void join_roots(OntologyLinks& links, Monitor& monitor) {
  const Names roots = roots_of(links);
  if (roots.size() < 2) return;
  std::string root = "root";
  const auto taken = [&](const Link& link) { return link.term == root; };
  while (std::ranges::any_of(links.children, taken) || std::ranges::any_of(links.genes, taken)) root += '_';
  monitor.note(fmt::format("{} terms have no parent, and are joined under \"{}\": {}", roots.size(), root,
                           preview(roots, 10)));
  for (const std::string& term : roots) links.children.push_back({root, term});
}

Indices merged(const Indices& a, const Indices& b) {
  Indices both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

/// The kept terms, as curate() decides on each from the leaves up.
class Collapse {
 public:
  explicit Collapse(const Ontology& full)
      : full_(full),
        below_(full.genes_below()),
        tops_(full.terms.size()),
        descendants_(full.terms.size()),
        heights_(full.terms.size()) {}

  /// Returns why the term was removed, or nothing if it stays.
  std::optional<std::string_view> decide(Index term, const CurationOptions& options) {
    Indices nearest;
    for (const Index child : full_.children[term]) nearest = merged(nearest, tops_[child]);
    Indices deeper;
    for (const Index child : nearest)
      deeper.insert(deeper.end(), descendants_[child].begin(), descendants_[child].end());
    std::ranges::sort(deeper);
    deeper.erase(std::unique(deeper.begin(), deeper.end()), deeper.end());
    std::erase_if(nearest, [&](Index child) { return std::ranges::binary_search(deeper, child); });
    std::size_t largest_child = 0;
    for (const Index child : nearest) {
      largest_child = std::max(largest_child, size_of(child));
      heights_[term] = std::max(heights_[term], heights_[child] + 1);
    }
    tops_[term] = nearest;
    if (term + 1 < full_.terms.size()) {
      if (size_of(term) < options.min_genes) return "have too few genes";
      if (!nearest.empty() && size_of(term) < largest_child + options.min_distinct)
        return "add too little to a child";
      if (options.max_height > 0 && heights_[term] >= options.max_height) return "are too high";
    }
    keep(term, nearest);
    tops_[term] = {term};
    descendants_[term] = merged(deeper, nearest);
    return {};
  }

  [[nodiscard]] const OntologyLinks& kept() const { return kept_; }

 private:
  [[nodiscard]] std::size_t size_of(Index term) const { return compute::count_ones(below_.row(term)); }

  void keep(Index term, const Indices& children) {
    std::vector<Word> own(below_.row(term).begin(), below_.row(term).end());
    for (const Index child : children) {
      kept_.children.push_back({full_.terms[term], full_.terms[child]});
      std::ranges::transform(own, below_.row(child), own.begin(),
                             [](Word all, Word its) { return all & ~its; });
    }
    for_each_one(own, [&](Index gene) { kept_.genes.push_back({full_.terms[term], full_.genes[gene]}); });
  }

  const Ontology& full_;
  BitMatrix below_;
  std::vector<Indices> tops_;  ///< The term itself if it is kept, and otherwise its nearest kept below.
  std::vector<Indices> descendants_;  ///< The kept ones, of a kept term.
  std::vector<std::size_t> heights_;
  OntologyLinks kept_;
};

}  // namespace

OntologyLinks annotate(const io::Obo& obo, const std::vector<Link>& annotations,
                       const std::string& name_space, Monitor& monitor) {
  const std::string wanted = chosen_namespace(obo, name_space);
  if (!wanted.empty()) monitor.note(fmt::format("the terms are those of {}", wanted));
  Names unknown;
  // The term's current id if it is wanted, and otherwise null.
  const auto resolve = [&](const std::string& id) -> const std::string* {
    auto term = obo.terms.find(id);
    if (const auto other = obo.current_ids.find(id);
        term == obo.terms.end() && other != obo.current_ids.end()) {
      term = obo.terms.find(other->second);
    }
    if (term == obo.terms.end()) unknown.push_back(id);
    return term != obo.terms.end() && (wanted.empty() || term->second.name_space == wanted) ? &term->first
                                                                                            : nullptr;
  };
  OntologyLinks links;
  for (const auto& [id, term] : obo.terms) {
    if (resolve(id) == nullptr) continue;
    for (const std::string& parent : term.parents) {
      if (const std::string* above = resolve(parent)) links.children.push_back({*above, id});
    }
  }
  monitor.dropped("parents that the ontology does not define", distinct(std::exchange(unknown, {})));
  for (const auto& [id, gene] : annotations) {
    if (const std::string* term = resolve(id)) links.genes.push_back({*term, gene});
  }
  if (links.genes.empty()) {
    throw InputError(
        fmt::format("no annotation is to a term of {}; they are to {}",
                    wanted.empty() ? "the ontology" : wanted, preview(side(annotations, &Link::term))),
        "check --namespace, and that the two files belong together");
  }
  monitor.dropped("annotated terms that the ontology lacks or calls obsolete", distinct(std::move(unknown)));
  return links;
}

OntologyLinks link_sets(const std::vector<GeneSet>& sets, std::vector<Link> parents,
                        const std::map<std::string, std::string>& ids, Monitor& monitor) {
  OntologyLinks links{.children = std::move(parents)};
  std::set<std::string_view> names;
  for (const GeneSet& set : sets) {
    names.insert(set.name);
    for (const std::string& gene : set.genes) links.genes.push_back({set.name, gene});
  }
  Names unknown;
  for (Link& link : links.children) {
    for (std::string* term : {&link.term, &link.member}) {
      if (names.contains(*term)) continue;
      const auto named = ids.find(*term);
      if (named == ids.end()) unknown.push_back(*term);
      if (named != ids.end()) *term = named->second;
    }
  }
  if (!unknown.empty() && unknown.size() == 2 * links.children.size()) {
    throw InputError(
        fmt::format("the parent links name no gene set: they have {}, and the sets are like \"{}\"",
                    preview(distinct(unknown)), sets.front().name),
        "links must use the sets' names, or the ids in the GMT's second column");
  }
  if (unknown = distinct(std::move(unknown)); !unknown.empty()) {
    monitor.note(fmt::format("{} linked terms have no gene set, and get only their children's genes: {}",
                             unknown.size(), preview(unknown)));
  }
  return links;
}

void restrict_genes(OntologyLinks& links, const Names& genes, Monitor& monitor) {
  const Names annotated = side(links.genes, &Link::member);
  const NameIndex known(genes);
  std::erase_if(links.genes, [&](const Link& link) { return known.find(link.member) == absent; });
  if (links.genes.empty()) {
    throw InputError(fmt::format("the terms and the list share no gene: one has {}, the other {}",
                                 preview(annotated), preview(genes)));
  }
  monitor.dropped("genes of the terms that the list lacks", missing_from(annotated, genes));
  monitor.dropped("genes of the list that no term has", missing_from(distinct(genes), annotated));
}

void nest_by_containment(OntologyLinks& links) {
  const Names terms = side(links.genes, &Link::term);
  const Names genes = side(links.genes, &Link::member);
  const NameIndex term_index(terms);
  const NameIndex gene_index(genes);
  BitMatrix members(terms.size(), genes.size());
  for (const Link& link : links.genes) members.set(term_index.find(link.term), gene_index.find(link.member));
  const BitMatrix terms_of = members.transposed();
  const Indices sizes = terms_of.column_counts();
  for (Index term = 0; term < terms.size(); ++term) {
    std::vector<Word> containing(words_for(terms.size()), ~Word{0});
    for_each_one(members.row(term), [&](Index gene) {
      std::ranges::transform(containing, terms_of.row(gene), containing.begin(), std::bit_and());
    });
    for_each_one(containing, [&](Index other) {
      if (sizes[other] > sizes[term] || other > term) links.children.push_back({terms[other], terms[term]});
    });
  }
}

Ontology curate(OntologyLinks links, const CurationOptions& options, Monitor& monitor) {
  join_roots(links, monitor);
  const Ontology full = Ontology::build(links);
  Collapse collapse(full);
  std::map<std::string_view, Names> removed;
  for (Index term = 0; term < full.terms.size(); ++term) {
    if (const auto reason = collapse.decide(term, options)) removed[*reason].push_back(full.terms[term]);
  }
  for (const auto& [reason, terms] : removed) monitor.dropped(fmt::format("terms that {}", reason), terms);
  Ontology curated = Ontology::build(collapse.kept());
  if (curated.terms.size() == 1) monitor.warn("only the root is left; lower --min-genes or --min-distinct");
  return curated;
}

}  // namespace oncoloom::vnn
