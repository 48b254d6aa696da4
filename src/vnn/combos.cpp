#include "oncoloom/vnn/combos.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {
namespace {

/// How two genes are connected through parallel terms.
struct Route {
  Index ancestor = absent;  ///< As a rank by size; `absent` where there is no route.
  Index first_term = 0;
  Index second_term = 0;
};

class Routes {
 public:
  explicit Routes(const Ontology& ontology)
      : genes_(genes_of(ontology.genes)),
        terms_of_(genes_.size()),
        by_size_(all_indices(ontology.terms.size())),
        above_(ontology.terms.size(), ontology.terms.size()) {
    const NameIndex index(genes_);
    const BitMatrix below = ontology.genes_below();
    for (Index term = 0; term < ontology.terms.size(); ++term) {
      for (const Index gene : ontology.annotations[term]) {
        terms_of_[index.find(gene_of(ontology.genes[gene]))].push_back(term);
      }
      Names features;
      for_each_one(below.row(term), [&](Index gene) { features.push_back(ontology.genes[gene]); });
      sizes_.push_back(genes_of(features).size());
    }
    // With the terms in order of size, the first bit that two rows share is their smallest ancestor.
    std::ranges::stable_sort(by_size_, {}, [&](Index term) { return sizes_[term]; });
    rank_ = positions_in(by_size_, by_size_.size());
    for (std::size_t term = by_size_.size(); term-- > 0;) {
      above_.set(term, rank_[term]);
      for (const Index child : ontology.children[term]) {
        std::ranges::transform(above_.row(child), above_.row(term), above_.row(child).begin(), std::bit_or());
      }
    }
  }

  [[nodiscard]] const Names& genes() const { return genes_; }
  [[nodiscard]] Index term_at(Index rank) const { return by_size_[rank]; }
  [[nodiscard]] std::size_t size_of(Index term) const { return sizes_[term]; }

  const Route& between(Index first, Index second) {
    const auto [entry, is_new] = known_.try_emplace(std::uint64_t{first} << 32 | second);
    if (!is_new || first == second) return entry->second;
    for (const Index a : terms_of_[first]) {
      for (const Index b : terms_of_[second]) {
        if (above_(a, rank_[b]) || above_(b, rank_[a])) continue;
        if (const Index rank = first_shared(a, b); rank < entry->second.ancestor)
          entry->second = {rank, a, b};
      }
    }
    return entry->second;
  }

 private:
  [[nodiscard]] Index first_shared(Index a, Index b) const {
    for (std::size_t w = 0; w < above_.row(a).size(); ++w) {
      const Word shared = above_.row(a)[w] & above_.row(b)[w];
      if (shared != 0) return static_cast<Index>(w * word_bits + std::countr_zero(shared));
    }
    return absent;
  }

  Names genes_;
  std::vector<Indices> terms_of_;
  std::vector<std::size_t> sizes_;
  Indices by_size_, rank_;
  BitMatrix above_;  ///< For each term, the ranks of itself and its ancestors.
  std::unordered_map<std::uint64_t, Route> known_;
};

std::optional<Combination> closest(Routes& routes, const std::vector<Indices>& genes, Index first,
                                   Index second) {
  std::optional<Combination> found;
  Index least = absent;
  for (const Index a : genes[first]) {
    for (const Index b : genes[second]) {
      const Route& route = routes.between(a, b);
      if (route.ancestor >= least) continue;
      least = route.ancestor;
      found = {{first, routes.genes()[a], route.first_term},
               {second, routes.genes()[b], route.second_term},
               routes.term_at(least),
               routes.size_of(routes.term_at(least))};
    }
  }
  return found;
}

/// A name without its case and separators. The sign of an enantiomer, as in (-)-JQ1, is no separator.
std::string plain(std::string_view name) {
  std::string key = lower_case(name);
  if (const std::size_t sign = key.find("(-)"); sign != std::string::npos) key.replace(sign, 3, "(minus)");
  std::erase_if(key, [](char c) { return std::string_view(" -_.").find(c) != std::string_view::npos; });
  return key;
}

Names plain(const Names& names) {
  Names keys;
  for (const std::string& name : names) keys.push_back(plain(name));
  return keys;
}

/// The mean of each column over `rows`, without the missing, and whatever their order.
std::vector<double> column_means(const Matrix<double>& values, const Indices& rows) {
  const Matrix<double> own = values.select_rows(rows);
  std::vector<double> means;
  for (std::size_t j = 0; j < own.cols(); ++j) {
    std::vector<double> known = own.column(j);
    std::erase_if(known, [](double value) { return std::isnan(value); });
    std::ranges::sort(known);
    means.push_back(stats::mean(known));
  }
  return means;
}

}  // namespace

std::vector<Combination> combinations(const Ontology& ontology, const std::vector<GeneSet>& targets,
                                      Monitor& monitor) {
  Routes routes(ontology);
  const Names keys = plain(routes.genes());
  const NameIndex index(keys);
  std::vector<Indices> genes;
  Names without;
  for (const GeneSet& drug : targets) {
    std::erase(genes.emplace_back(index.find(distinct(plain(drug.genes)))), absent);
    if (genes.back().empty()) without.push_back(drug.name);
  }
  monitor.dropped("drugs with no target among the model's genes", without);
  const Indices drugs = indices_where(genes.size(), [&](Index drug) { return !genes[drug].empty(); });
  std::vector<Combination> pairs;
  for (std::size_t i = 0; i < drugs.size(); ++i) {
    for (std::size_t j = i + 1; j < drugs.size(); ++j) {
      if (genes[drugs[i]] == genes[drugs[j]]) continue;  // they hit the same subsystems
      if (auto pair = closest(routes, genes, drugs[i], drugs[j])) pairs.push_back(*std::move(pair));
    }
  }
  std::ranges::stable_sort(pairs, {}, &Combination::ancestor_genes);
  return pairs;
}

SynergyCheck join_synergy(std::vector<Combination>& pairs, const std::vector<GeneSet>& targets,
                          const io::Synergy& synergy, Monitor& monitor) {
  Names keys;
  for (const GeneSet& drug : targets) keys.push_back(plain(drug.name));
  const NameIndex index(keys);
  Names unknown;
  const auto find = [&](const std::string& name) {
    const Index drug = index.find(plain(name));
    if (drug == absent) unknown.push_back(name);
    return drug;
  };
  using Key = std::pair<Index, Index>;
  std::map<Key, Indices> rows;
  for (Index row = 0; row < synergy.drugs.size(); ++row) {
    const Key key = std::minmax({find(synergy.drugs[row].first), find(synergy.drugs[row].second)});
    if (key.second != absent && key.first != key.second) rows[key].push_back(row);
  }
  monitor.dropped("drugs of the synergy scores that have no targets", distinct(std::move(unknown)));

  SynergyCheck check;
  std::map<Key, Indices> others = rows;
  for (Combination& pair : pairs) {
    const auto found =
        rows.find(std::minmax({index.find(keys[pair.first.drug]), index.find(keys[pair.second.drug])}));
    pair.measurements = found == rows.end() ? 0 : found->second.size();
    pair.synergy = column_means(synergy.values, found == rows.end() ? Indices() : found->second);
    if (found != rows.end() && others.erase(found->first) > 0) check.proposed.push_back(pair.synergy.front());
  }
  for (const auto& [key, own] : others) check.others.push_back(column_means(synergy.values, own).front());
  for (auto* values : {&check.proposed, &check.others})
    std::erase_if(*values, [](double value) { return std::isnan(value); });
  if (check.proposed.empty() || check.others.empty()) return check;
  std::vector<double> both = check.proposed;
  both.insert(both.end(), check.others.begin(), check.others.end());
  check.p = stats::mann_whitney(stats::rank(both), all_indices(check.proposed.size())).p;
  return check;
}

}  // namespace oncoloom::vnn
