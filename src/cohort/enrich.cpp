#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"

namespace oncoloom::cohort {

std::vector<Enrichment> enrich(const Names& list, const std::vector<GeneSet>& sets, const Names& universe,
                               Monitor& monitor) {
  const Indices listed = match_features(universe, list);
  const Names outside = unmatched(list, listed);
  const auto chosen = static_cast<Index>(list.size() - outside.size());
  if (chosen == 0) {
    throw InputError(fmt::format("the list and the universe share no gene: one has {}, the other {}",
                                 preview(list), preview(universe)));
  }
  monitor.dropped("listed genes outside the universe", outside);
  monitor.note(fmt::format("testing {} genes within a universe of {}", chosen, universe.size()));
  Indices in_list(universe.size(), absent);
  for (Index i = 0; i < listed.size(); ++i) {
    if (listed[i] != absent) in_list[listed[i]] = i;
  }

  const SetMembers members = match_sets(universe, sets, "the universe", monitor);
  std::vector<Enrichment> rows;
  for (const Index s : order_by_name(members.names)) {
    Indices shared = pick(in_list, members.positions[s]);
    std::erase(shared, absent);
    std::ranges::sort(shared);
    shared.shrink_to_fit();
    const auto size = static_cast<Index>(members.positions[s].size());
    const auto both = static_cast<Index>(shared.size());
    const stats::TwoByTwo table{both, chosen - both, size - both,
                                static_cast<Index>(universe.size() + both - chosen - size)};
    rows.push_back({members.names[s], size, std::move(shared),
                    chosen * (size / static_cast<double>(universe.size())), stats::odds_ratio({&table, 1}),
                    stats::exact_upper_tail({&table, 1})});
    Enrichment& row = rows.back();
    row.bonferroni = std::min(1.0, row.p * static_cast<double>(members.names.size()));
    row.simpson = both / static_cast<double>(std::min(size, chosen));
    row.jaccard = both / static_cast<double>(size + chosen - both);
    row.listed_rate = both / static_cast<double>(chosen);
    if (universe.size() > chosen) row.unlisted_rate = table.c / static_cast<double>(table.c + table.d);
  }
  adjust_and_rank(rows);
  return rows;
}

}  // namespace oncoloom::cohort
