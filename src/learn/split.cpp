#include "oncoloom/learn/split.hpp"

#include <algorithm>
#include <cmath>

namespace oncoloom::learn {
namespace {

/// A random order in which each group's members stand together.
Indices shuffled_by_group(std::size_t count, std::span<const Index> groups, Random& random) {
  Indices order = random.permutation(count);
  if (!groups.empty()) std::ranges::stable_sort(order, {}, [&](Index i) { return groups[i]; });
  return order;
}

}  // namespace

Split hold_out(const Indices& rows, double share, Random random, std::span<const Index> groups) {
  const std::size_t count = rows.size();
  const std::size_t wanted =
      std::min<std::size_t>(std::llround(share * static_cast<double>(count)), count - 1);
  const Indices order = shuffled_by_group(count, groups, random);
  std::vector<bool> held(count);
  for (std::size_t i = 0; i < wanted; ++i) held[order[(2 * i + 1) * count / (2 * wanted)]] = true;
  Split split;
  for (std::size_t i = 0; i < count; ++i) (held[i] ? split.held : split.kept).push_back(rows[i]);
  return split;
}

Indices assign_folds(std::span<const Index> groups, std::size_t folds, Random random) {
  const Indices order = shuffled_by_group(groups.size(), groups, random);
  Indices fold(groups.size());
  for (std::size_t i = 0; i < order.size(); ++i) fold[order[i]] = static_cast<Index>(i % folds);
  return fold;
}

}  // namespace oncoloom::learn
