#include "oncoloom/vnn/combos.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "oncoloom/vnn/data.hpp"
#include "oncoloom/vnn/survivors.hpp"

namespace oncoloom::vnn {
namespace {

/// How two genes are connected through parallel terms.
struct Route {
  Index ancestor = absent;  ///< As a rank by size; `absent` where there is no route.
  Index first_term = 0;
  Index second_term = 0;
};

/// The closest route between any two of some genes.
class Routes {
 public:
  Routes(const Ontology& ontology, const Indices& sizes, const Indices& genes)
      : ontology_(ontology),
        by_size_(all_indices(sizes.size())),
        places_(positions_in(genes, ontology.genes.size())),
        terms_of_(genes.size()),
        routes_(genes.size()) {
    std::ranges::stable_sort(by_size_, {}, [&](Index term) { return sizes[term]; });
    rank_ = positions_in(by_size_, by_size_.size());
    for (Index term = 0; term < ontology.terms.size(); ++term) {
      for (const Index place : pick(places_, ontology.annotations[term])) {
        if (place != absent) terms_of_[place].push_back(term);
      }
    }
    parallel_for(genes.size(), [&](std::size_t first) { find_from(first); });
  }

  [[nodiscard]] Index term_at(Index rank) const { return by_size_[rank]; }
  [[nodiscard]] const Route& between(Index first, Index second) const {
    return routes_[places_[first]][places_[second]];
  }

 private:
  void find_from(std::size_t first) {
    routes_[first].resize(terms_of_.size());
    for (const Index a : terms_of_[first]) {
      const Indices ancestors = shared_ancestors(a);
      for (std::size_t second = 0; second < terms_of_.size(); ++second) {
        Route& best = routes_[first][second];
        for (const Index b : terms_of_[second]) {
          if (ancestors[b] < best.ancestor && second != first) best = {ancestors[b], a, b};
        }
      }
    }
  }

  /// For each term parallel to `a`, the rank of the smallest above both; `absent` for the others.
  [[nodiscard]] Indices shared_ancestors(Index a) const {
    Indices ranks(rank_.size(), absent);
    Indices related{a};
    ranks[a] = rank_[a];
    for (Index term = a + 1; term < ranks.size(); ++term) {
      if (std::ranges::none_of(ontology_.children[term], [&](Index child) { return ranks[child] != absent; }))
        continue;
      ranks[related.emplace_back(term)] = rank_[term];
    }
    for (std::size_t term = ranks.size(); term-- > 0;) {
      for (const Index child : ontology_.children[term]) ranks[child] = std::min(ranks[child], ranks[term]);
    }
    // No term above `a` ranks before it, so those that have its rank are the ones below it.
    std::ranges::replace(ranks, rank_[a], absent);
    for (const Index term : related) ranks[term] = absent;
    return ranks;
  }

  const Ontology& ontology_;
  Indices by_size_, rank_, places_;
  std::vector<Indices> terms_of_;
  std::vector<std::vector<Route>> routes_;
};

/// Calls visit(combination) for each, in the order of the drugs.
template <class Visit>
void for_each_pair(const Routes& routes, const std::vector<Indices>& genes, const Indices& drugs,
                   Visit visit) {
  for (std::size_t i = 0; i < drugs.size(); ++i) {
    for (const Index second : std::span(drugs).subspan(i + 1)) {
      const Index first = drugs[i];
      if (genes[first] == genes[second]) continue;  // they hit the same subsystems
      Combination closest{.ancestor = absent};
      for (const Index a : genes[first]) {
        for (const Index b : genes[second]) {
          if (const Route& route = routes.between(a, b); route.ancestor < closest.ancestor)
            closest = {{first, a, route.first_term}, {second, b, route.second_term}, route.ancestor};
        }
      }
      if (closest.ancestor == absent) continue;
      closest.ancestor = routes.term_at(closest.ancestor);
      visit(closest);
    }
  }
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
  const Names keys = plain(ontology.genes);
  const NameIndex index(keys);
  std::vector<Indices> genes;
  Names without;
  std::vector<bool> is_target(keys.size());
  for (const GeneSet& drug : targets) {
    std::erase(genes.emplace_back(index.find(distinct(plain(drug.genes)))), absent);
    if (genes.back().empty()) without.push_back(drug.name);
    for (const Index gene : genes.back()) is_target[gene] = true;
  }
  monitor.dropped("drugs with no target among the model's genes", without);
  const Indices drugs = indices_where(genes.size(), [&](Index drug) { return !genes[drug].empty(); });
  const Indices targeted = indices_where(keys.size(), [&](Index gene) { return is_target[gene]; });
  require_memory(
      std::pow(drugs.size(), 2) / 2 * sizeof(Combination) + std::pow(targeted.size(), 2) * sizeof(Route),
      fmt::format("pairing {} drugs", drugs.size()), "give the targets of fewer");
  const Indices sizes = count_genes_below(ontology);
  const Routes routes(ontology, sizes, targeted);
  std::vector<std::size_t> next(keys.size() + 2);  // a counting sort by the ancestor's size
  for_each_pair(routes, genes, drugs, [&](const Combination& pair) { ++next[sizes[pair.ancestor] + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Combination> pairs(next.back());
  for_each_pair(routes, genes, drugs,
                [&](const Combination& pair) { pairs[next[sizes[pair.ancestor]]++] = pair; });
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

  SynergyCheck check{.means = Matrix<double>(rows.size(), synergy.scores.size())};
  std::vector<Key> measured;
  for (const auto& [key, own] : rows) {
    std::ranges::copy(column_means(synergy.values, own), check.means.row(measured.size()).begin());
    check.measurements.push_back(static_cast<Index>(own.size()));
    measured.push_back(key);
  }
  const Indices alike = index.find(keys);
  std::vector<bool> proposed(measured.size());
  for (Combination& pair : pairs) {
    const Key key = std::minmax(alike[pair.first.drug], alike[pair.second.drug]);
    const auto found = std::ranges::lower_bound(measured, key);
    if (found != measured.end() && *found == key)
      proposed[pair.measured = static_cast<Index>(found - measured.begin())] = true;
  }
  for (std::size_t i = 0; i < measured.size(); ++i)
    (proposed[i] ? check.proposed : check.others).push_back(check.means(i, 0));
  for (auto* values : {&check.proposed, &check.others})
    std::erase_if(*values, [](double value) { return std::isnan(value); });
  if (check.proposed.empty() || check.others.empty()) return check;
  std::vector<double> both = check.proposed;
  both.append_range(check.others);
  check.p = stats::mann_whitney(stats::rank(both), all_indices(check.proposed.size())).p;
  return check;
}

}  // namespace oncoloom::vnn
