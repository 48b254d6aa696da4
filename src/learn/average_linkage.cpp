#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/learn/cluster.hpp"

namespace oncoloom::learn {

// The nearest-neighbour chain: follow nearest neighbours until two are each other's, and merge those.
std::vector<Merge> average_tree(Matrix<double> distances) {
  Indices active = all_indices(distances.rows());
  std::vector<double> sizes(active.size(), 1);
  std::vector<Merge> tree;
  Indices chain;
  while (active.size() > 1) {
    if (chain.empty()) chain.push_back(active.front());
    const Index tip = chain.back();
    const Index before = chain.size() > 1 ? chain[chain.size() - 2] : absent;
    Index nearest = before;
    for (const Index i : active) {
      if (i != tip && (nearest == absent || distances(tip, i) < distances(tip, nearest))) nearest = i;
    }
    if (nearest != before) {
      chain.push_back(nearest);
      continue;
    }
    chain.resize(chain.size() - 2);
    const auto [kept, freed, height] =
        tree.emplace_back(Merge{std::min(tip, before), std::max(tip, before), distances(tip, before)});
    std::erase(active, freed);
    sizes[kept] += sizes[freed];
    for (const Index i : active) {
      distances(kept, i) += (distances(freed, i) - distances(kept, i)) * sizes[freed] / sizes[kept];
      distances(i, kept) = distances(kept, i);
    }
  }
  std::ranges::stable_sort(tree, {}, &Merge::height);
  return tree;
}

}  // namespace oncoloom::learn
