#include "oncoloom/rinn/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace oncoloom::rinn {

std::vector<double> scaled_distances(const std::vector<Score>& scores) {
  std::vector<double> distances(scores.size());
  if (scores.empty()) return distances;
  for (const auto aim : {&Score::cel, &Score::sum_abs_w}) {
    const auto [lowest, highest] = std::ranges::minmax(scores, {}, aim);
    const double span = highest.*aim - lowest.*aim;
    for (std::size_t i = 0; span > 0 && i < scores.size(); ++i) {
      distances[i] = std::hypot(distances[i], (scores[i].*aim - lowest.*aim) / span);
    }
  }
  return distances;
}

Indices pareto_ranks(const std::vector<Score>& scores) {
  const auto aims = [&](Index i) { return std::pair(scores[i].cel, scores[i].sum_abs_w); };
  Indices order = all_indices(scores.size());
  std::ranges::stable_sort(order, {}, aims);
  Indices ranks(scores.size());
  Indices sparsest;  // of each front so far
  for (const Index i : order) {
    const auto front = std::ranges::partition_point(
        sparsest, [&](Index j) { return scores[j].sum_abs_w <= scores[i].sum_abs_w && aims(j) != aims(i); });
    ranks[i] = static_cast<Index>(front - sparsest.begin());
    (front == sparsest.end() ? sparsest.emplace_back() : *front) = i;
  }
  return ranks;
}

namespace {

Indices by_turns(const std::vector<Score>& scores, double baseline) {
  Indices accurate = all_indices(scores.size());
  std::ranges::stable_sort(accurate, {}, [&](Index i) { return scores[i].cel; });
  const Indices ranks = pareto_ranks(scores);
  const std::vector<double> distances = scaled_distances(scores);
  Indices sparse = accurate;
  std::ranges::stable_sort(sparse, {}, [&](Index i) {
    const bool hopeless = baseline - scores[i].cel < (baseline - scores[accurate[0]].cel) / 2;
    return std::tuple(hopeless, ranks[i], distances[i]);
  });
  Indices order;
  while (order.size() < scores.size()) {
    const Index next = (order.size() % 2 == 0 ? accurate : sparse).front();
    order.push_back(next);
    std::erase(accurate, next);
    std::erase(sparse, next);
  }
  return order;
}

}  // namespace

Indices promotion_order(const std::vector<Score>& scores, const Indices& kinds, double baseline) {
  Indices order = indices_where(scores.size(), [&](Index i) { return !std::isnan(scores[i].cel); });
  std::map<Index, Indices> by_kind;
  for (const Index i : order) by_kind[kinds[i]].push_back(i);
  std::vector<double> places(scores.size());
  for (const auto& [kind, members] : by_kind) {
    double place = 0;
    for (const Index i : pick(members, by_turns(pick(scores, members), baseline))) {
      places[i] = place++ / static_cast<double>(members.size());
    }
  }
  std::ranges::stable_sort(order, {}, [&](Index i) { return places[i]; });
  return order;
}

}  // namespace oncoloom::rinn
