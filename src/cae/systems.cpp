#include "oncoloom/cae/systems.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace oncoloom::cae {
namespace {

constexpr std::size_t largest_united = 100;

/// Those of the paper's `sizes` below `limit`, and `limit`.
std::set<std::size_t> up_to(std::set<std::size_t> sizes, std::size_t limit) {
  sizes.erase(sizes.lower_bound(limit), sizes.end());
  sizes.insert(limit);
  return sizes;
}

}  // namespace

std::vector<TopList> top_lists(std::span<const Run> runs, const Options& options, std::size_t features) {
  std::set<std::size_t> tops = up_to({10, 20, 40, 60, 80, 100}, options.nodes());
  tops.insert(options.k);
  std::vector<TopList> lists;
  for (const std::size_t size : up_to({10, 20, 40, 60, 80, 100, 120}, runs.size())) {
    const Indices counts = frequencies(runs.first(size), &Run::chosen, features);
    const std::size_t distinct = features - std::ranges::count(counts, 0U);
    for (const std::size_t top : tops) {
      const Indices voted = most_voted(runs.first(size), top);
      lists.push_back({size, distinct, top, voted, pick(counts, voted)});
    }
  }
  return lists;
}

std::vector<Union> unions_of(const std::vector<TopList>& lists, std::span<const Run> runs,
                             std::size_t features) {
  std::map<std::size_t, Indices> counts;
  for (const TopList& list : lists) {
    Indices& own = counts.try_emplace(list.top, features).first->second;
    if (list.runs > largest_united) continue;
    for (const Index feature : list.features) ++own[feature];
  }
  runs = runs.first(std::min(runs.size(), largest_united));
  const Indices votes = frequencies(runs, &Run::chosen, features);
  const Indices ranked = most_voted(runs, features);
  std::vector<Union> unions;
  for (const auto& [top, own] : counts) {
    Indices members = ranked;
    std::erase_if(members, [&systems = own](Index j) { return systems[j] == 0; });
    unions.push_back({top, members, pick(own, members), pick(votes, members)});
  }
  return unions;
}

std::vector<Stability> stability_curve(std::span<const Run> runs, const Options& options) {
  const auto share = [&](const Indices& first, const Indices& second) {
    return static_cast<double>(count_shared(first, second)) / static_cast<double>(options.k);
  };
  const Indices overall = most_voted(runs, options.k);
  std::vector<Stability> curve;
  for (std::size_t size = 1;; size = std::min(runs.size(), size + 1 + size / 50)) {
    const Indices voted = most_voted(runs.first(size), options.k);
    Stability& point = curve.emplace_back(Stability{size, share(voted, overall)});
    if (size == runs.size()) return curve;
    if (2 * size > runs.size()) continue;
    const std::span<const Run> others = runs.subspan(size, size);
    point.votes_replicated = share(voted, most_voted(others, options.k));
    if (options.refine > 0)
      point.refined_replicated = share(best_of(runs.first(size)).panel, best_of(others).panel);
  }
}

}  // namespace oncoloom::cae
