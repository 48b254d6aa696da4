#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <ranges>

#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

/// Of `count` values, where lowest(k) has k below it.
template <class Lowest>
double median(std::size_t count, const Lowest& lowest) {
  return count == 0 ? not_available : std::midpoint(lowest((count - 1) / 2), lowest(count / 2));
}

/// One feature, sorted once for all the groups.
class Sorted {
 public:
  Sorted(std::span<double> all, const Indices& group_of, std::size_t groups) : starts_(groups + 1) {
    const Indices group = pick(group_of, where_present(all));
    values_ = keep_present(all);
    ranks_ = stats::rank(values_);
    for (const Index g : group) ++starts_[g];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    places_.resize(group.size());
    for (auto place = static_cast<Index>(group.size()); place-- > 0;) {
      places_[--starts_[group[ranks_.order[place]]]] = place;
    }
  }

  [[nodiscard]] Comparison test(Index feature, Index group) const {
    const auto own = std::span(places_).first(starts_[group + 1]).subspan(starts_[group]);
    const std::size_t rest = values_.size() - own.size();
    const auto of_rest = [&](std::size_t k) {
      // Below own[i] lie own[i] - i of the rest.
      const auto members = std::views::iota(Index{0}, static_cast<Index>(own.size()));
      const auto above = std::ranges::partition_point(members, [&](Index i) { return own[i] - i <= k; });
      return at(k + static_cast<std::size_t>(above - members.begin()));
    };
    const auto [u, p] = stats::mann_whitney(ranks_, pick(ranks_.order, own));
    return {feature,
            group,
            static_cast<Index>(own.size()),
            static_cast<Index>(rest),
            median(own.size(), [&](std::size_t k) { return at(own[k]); }),
            median(rest, of_rest),
            u,
            p};
  }

 private:
  [[nodiscard]] double at(std::size_t place) const { return values_[ranks_.order[place]]; }

  std::span<const double> values_;
  stats::Ranks ranks_;
  Indices starts_;  ///< Of each group in `places_`.
  Indices places_;  ///< In the sorted order: ascending, group by group.
};

}  // namespace

Comparisons compare(const FeatureTable& table, const Sheet& groups, Index column, Monitor& monitor) {
  const Join join = join_samples({&table, &groups}, monitor);
  Comparisons result{.groups = groups.levels(column, join.rows[1])};
  const std::size_t count = result.groups.size();
  if (count < 2 || count > std::max<std::size_t>(2, join.samples.size() / 2)) {
    throw InputError(fmt::format("{}: {} has {} values among the {} matched samples: {}", groups.source,
                                 groups.features[column], count, join.samples.size(), preview(result.groups)),
                     "it must name two groups or more, with two samples each on average");
  }
  const NameIndex index(result.groups);
  result.members.resize(count);
  Indices rows;
  Indices group_of;
  Names without;
  for (std::size_t i = 0; i < join.samples.size(); ++i) {
    const Index group = index.find(groups.columns[column].text[join.rows[1][i]]);
    if (group == absent) {
      without.push_back(join.samples[i]);
      continue;
    }
    group_of.push_back(group);
    result.members[group].push_back(rows.emplace_back(join.rows[0][i]));
  }
  monitor.dropped("samples without a group", without);

  const Indices tested = count == 2 ? Indices{1} : all_indices(count);
  const std::size_t tests = table.features.size() * tested.size();
  require_memory(2.0 * sizeof(Comparison) * static_cast<double>(tests),
                 fmt::format("ranking {} tests", tests));
  result.rows.resize(tests);
  const Indices places = places_in(order_by_name(table.features));
  table.for_each(rows, monitor, [&](Index feature, std::span<double> values) {
    const Sorted sorted(values, group_of, count);
    for (std::size_t t = 0; t < tested.size(); ++t) {
      result.rows[places[feature] * tested.size() + t] = sorted.test(feature, tested[t]);
    }
  });
  adjust_and_rank(result.rows);
  return result;
}

}  // namespace oncoloom::cohort
