#include <fmt/format.h>

#include <cmath>

#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {

Comparisons compare(const Table<double>& table, const Sheet& groups, Index column, Monitor& monitor) {
  const Join join = join_samples({&table, &groups}, monitor);
  Comparisons result{.groups = groups.levels(column, join.rows[1])};
  const std::size_t count = result.groups.size();
  if (count < 2 ||
      count > std::min(Covariates::max_levels, std::max<std::size_t>(2, join.samples.size() / 2))) {
    throw InputError(fmt::format("{}: {} has {} values among the {} matched samples: {}", groups.source,
                                 groups.features[column], count, join.samples.size(), preview(result.groups)),
                     fmt::format("it must name from 2 to {} groups", Covariates::max_levels));
  }
  const Names labels = pick(groups.columns[column].text, join.rows[1]);
  const Indices group_of = NameIndex(result.groups).find(labels);
  monitor.dropped(
      "samples without a group",
      pick(join.samples, indices_where(labels.size(), [&](Index i) { return group_of[i] == absent; })));
  for (Index g = 0; g < count; ++g) {
    result.members.push_back(
        pick(join.rows[0], indices_where(labels.size(), [&](Index i) { return group_of[i] == g; })));
  }

  const Indices tested = count == 2 ? Indices{1} : all_indices(count);
  const Indices features = order_by_name(table.features);
  result.rows.resize(features.size() * tested.size());
  parallel_for(features.size(), [&](std::size_t j) {
    const std::vector<double> all = pick(table.values.column(features[j]), join.rows[0]);
    const Indices usable =
        indices_where(all.size(), [&](Index i) { return group_of[i] != absent && !std::isnan(all[i]); });
    const std::vector<double> values = pick(all, usable);
    const stats::Ranks ranks = stats::rank(values);
    for (std::size_t t = 0; t < tested.size(); ++t) {
      const Indices own =
          indices_where(usable.size(), [&](Index i) { return group_of[usable[i]] == tested[t]; });
      const Indices rest =
          indices_where(usable.size(), [&](Index i) { return group_of[usable[i]] != tested[t]; });
      const stats::MannWhitney test = stats::mann_whitney(ranks, own);
      result.rows[j * tested.size() + t] = {features[j],
                                            tested[t],
                                            own.size(),
                                            rest.size(),
                                            stats::quantile(pick(values, own), 0.5),
                                            stats::quantile(pick(values, rest), 0.5),
                                            test.u,
                                            test.p};
    }
  });
  adjust_and_rank(result.rows);
  return result;
}

}  // namespace oncoloom::cohort
