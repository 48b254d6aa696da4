#include "oncoloom/learn/search.hpp"

#include <algorithm>

#include "learn/projection.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::learn {
namespace {

/// The members, and then the best few offers for each position.
Indices pool_for(const Gram& gram, const Indices& members) {
  const std::vector<Offer> offers = offers_to(gram, members);
  std::vector<Indices> rivals(members.size());
  for (Index j = 0; j < offers.size(); ++j) {
    if (std::isfinite(offers[j].merit)) rivals[offers[j].position].push_back(j);
  }
  const std::size_t wanted = 3 * members.size() + 64;
  for (Indices& own : rivals) {
    const auto last = own.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, own.size()));
    std::ranges::partial_sort(own, last, {}, [&](Index j) { return std::pair(-offers[j].merit, j); });
  }
  Indices pool = members;
  for (std::size_t rank = 0; rank < wanted; ++rank) {
    for (const Indices& own : rivals) {
      if (rank < own.size() && pool.size() < wanted) pool.push_back(own[rank]);
    }
  }
  return pool;
}

}  // namespace

Indices select_greedily(const Gram& gram, std::size_t count, std::span<const Index> start) {
  if (start.size() >= count) return {start.begin(), start.end()};
  if (gram.is_dense()) {
    Subset subset(gram, count, start);
    subset.grow();
    return subset.features();
  }
  Projection projection(gram, count);
  projection.add(start);
  projection.grow();
  return projection.members();
}

Selected exchange(const Gram& gram, Indices features) {
  std::ranges::sort(features);  // so that searches that end at the same set give it the same error
  if (gram.is_dense()) {
    Subset subset(gram, features.size(), features);
    subset.exchange();
    return {subset.features(), subset.error()};
  }
  // A swap among all the features would cost a pass over the data, so many are made within a pool.
  const Indices unchanged = all_indices(features.size());
  for (;;) {
    const Indices pool = pool_for(gram, features);
    const Selected found = exchange(Gram(gram, pool), unchanged);
    features = pick(pool, found.features);
    if (std::ranges::max(found.features) < features.size()) return {features, found.error};
    std::ranges::sort(features);
  }
}

std::vector<Offer> offers_to(const Gram& gram, const Indices& members) {
  if (!gram.is_dense()) {
    Projection projection(gram, members.size());
    projection.add(members);
    return projection.offers();
  }
  std::vector<Offer> offers(gram.features());
  Subset subset(gram, members.size(), members);
  for (Index position = 0; position < members.size(); ++position) {
    for (const auto& [feature, rise] : subset.swaps(position, subset.importance(position))) {
      if (-rise > offers[feature].merit) offers[feature] = {-rise, position};
    }
  }
  return offers;
}

}  // namespace oncoloom::learn
