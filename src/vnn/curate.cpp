#include "oncoloom/vnn/curate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {
namespace {

using Link = OntologyLinks::Link;

/// The distinct names on one side of some links.
Names side(const std::vector<Link>& links, std::string Link::* field) {
  Names names;
  for (const Link& link : links) {
    if (names.empty() || names.back() != link.*field) names.push_back(link.*field);
  }
  return distinct(std::move(names));
}

/// For each of `members`, the lists that have it, ascending.
std::vector<Indices> inverted(const std::vector<Indices>& lists, std::size_t members) {
  std::vector<Indices> owners(members);
  for (Index list = 0; list < lists.size(); ++list) {
    for (const Index member : lists[list]) owners[member].push_back(list);
  }
  return owners;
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
Indices roots_of(const NumberedLinks& links) {
  const std::vector<Indices> parents = inverted(links.children, links.terms.size());
  Indices reached =
      indices_where(parents.size(), [&](Index term) { return !links.annotations[term].empty(); });
  std::vector<bool> seen(parents.size());
  for (const Index term : reached) seen[term] = true;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Index parent : parents[reached[i]]) {
      if (!seen[parent]) seen[reached.emplace_back(parent)] = true;
    }
  }
  return indices_where(parents.size(), [&](Index term) { return seen[term] && parents[term].empty(); });
}

/// Nothing else is as high as the new root, so it need not be in name order.
void join_roots(NumberedLinks& links, Monitor& monitor) {
  const Indices roots = roots_of(links);
  if (roots.size() < 2) return;
  std::string root = "root";
  while (std::ranges::binary_search(links.terms, root)) root += '_';
  monitor.note(fmt::format("{} terms have no parent, and are joined under \"{}\": {}", roots.size(), root,
                           preview(pick(links.terms, roots), 10)));
  links.terms.push_back(root);
  links.children.push_back(roots);
  links.annotations.emplace_back();
}

void nest_by_containment(NumberedLinks& links) {
  const std::vector<Indices>& genes_of = links.annotations;
  const std::vector<Indices> terms_of = inverted(genes_of, links.genes.size());
  std::vector<Indices> above(links.terms.size());
  parallel_for(above.size(), [&](std::size_t term) {
    Indices own = genes_of[term];
    if (own.empty()) return;
    std::ranges::sort(own, {}, [&](Index gene) { return terms_of[gene].size(); });  // the most telling first
    for (const Index other : terms_of[own.front()]) {
      const Indices& its = genes_of[other];
      if (std::pair(its.size(), std::size_t{other}) > std::pair(own.size(), term) &&
          std::ranges::all_of(own.begin() + 1, own.end(),
                              [&](Index gene) { return std::ranges::binary_search(its, gene); })) {
        above[term].push_back(other);
        if (its.size() == own.size()) break;  // its twin is below the later ones
      }
    }
  });
  links.children = inverted(above, above.size());
}

/// The kept terms, as curate() decides on each from the leaves up.
class Collapse {
 public:
  explicit Collapse(const Ontology& full)
      : full_(full),
        below_(full.genes_below()),
        tops_(full.terms.size()),
        own_genes_(full.terms.size()),
        kept_children_(full.terms.size()),
        seen_from_(full.terms.size(), absent),
        heights_(full.terms.size()) {}

  /// Returns why the term was removed, or nothing if it stays.
  std::optional<std::string_view> decide(Index term, const CurationOptions& options) {
    const Indices nearest = nearest_kept(term);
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
    own_genes_[term] = genes_beyond(term, nearest);
    tops_[term] = {term};
    kept_children_[term] = nearest;
    return {};
  }

  [[nodiscard]] Ontology kept() && {
    const Indices order = order_by_name(full_.terms);
    const Indices places = positions_in(order, order.size());
    NumberedLinks links{pick(full_.terms, order), full_.genes};
    for (const Index term : order) {
      links.children.push_back(pick(places, kept_children_[term]));
      links.annotations.push_back(std::move(own_genes_[term]));
    }
    return Ontology::build(std::move(links), {});
  }

 private:
  [[nodiscard]] std::size_t size_of(Index term) const { return compute::count_ones(below_.row(term)); }

  /// The kept terms below this one that are not also below another of them.
  Indices nearest_kept(Index term) {
    Indices nearest;
    for (const Index child : full_.children[term]) nearest.append_range(tops_[child]);
    std::ranges::sort(nearest);
    nearest.erase(std::unique(nearest.begin(), nearest.end()), nearest.end());
    for (Indices waiting = nearest; !waiting.empty();) {
      const Index above = waiting.back();
      waiting.pop_back();
      for (const Index below : kept_children_[above]) {
        if (below >= nearest.front() && std::exchange(seen_from_[below], term) != term)
          waiting.push_back(below);
      }
    }
    std::erase_if(nearest, [&](Index child) { return seen_from_[child] == term; });
    return nearest;
  }

  [[nodiscard]] Indices genes_beyond(Index term, const Indices& children) const {
    std::vector<Word> own(below_.row(term).begin(), below_.row(term).end());
    for (const Index child : children) {
      std::ranges::transform(own, below_.row(child), own.begin(),
                             [](Word all, Word its) { return all & ~its; });
    }
    Indices genes;
    for_each_one(own, [&](Index gene) { genes.push_back(gene); });
    return genes;
  }

  const Ontology& full_;
  BitMatrix below_;
  std::vector<Indices> tops_;  ///< The term itself if it is kept, and otherwise its nearest kept below.
  std::vector<Indices> own_genes_, kept_children_;  ///< Of the kept terms.
  Indices seen_from_;                               ///< The last term whose search came by.
  std::vector<std::size_t> heights_;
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
  links.genes.reserve(annotations.size());
  std::unordered_map<std::string_view, const std::string*> resolved;
  for (const auto& [id, gene] : annotations) {
    const auto [entry, is_new] = resolved.try_emplace(id);
    if (is_new) entry->second = resolve(id);
    if (entry->second != nullptr) links.genes.push_back({*entry->second, gene});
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
  std::size_t members = 0;
  for (const GeneSet& set : sets) members += set.genes.size();
  links.genes.reserve(members);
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

Ontology curate(const OntologyLinks& links, const CurationOptions& options, Monitor& monitor) {
  NumberedLinks numbered = NumberedLinks::of(links);
  if (options.by_containment) nest_by_containment(numbered);
  join_roots(numbered, monitor);
  const Ontology full = Ontology::build(std::move(numbered), links.source);
  Collapse collapse(full);
  std::map<std::string_view, Names> removed;
  for (Index term = 0; term < full.terms.size(); ++term) {
    if (const auto reason = collapse.decide(term, options)) removed[*reason].push_back(full.terms[term]);
  }
  for (const auto& [reason, terms] : removed) monitor.dropped(fmt::format("terms that {}", reason), terms);
  Ontology curated = std::move(collapse).kept();
  if (curated.terms.size() == 1) monitor.warn("only the root is left; lower --min-genes or --min-distinct");
  return curated;
}

}  // namespace oncoloom::vnn
