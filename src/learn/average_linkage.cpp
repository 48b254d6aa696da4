#include "oncoloom/learn/cluster.hpp"

namespace oncoloom::learn {

std::vector<Merge> average_tree(Matrix<double> distances) {
  Indices active = all_indices(distances.rows());
  std::vector<double> sizes(active.size(), 1);
  std::vector<Merge> tree;
  while (active.size() > 1) {
    Merge best{active[0], active[1], distances(active[0], active[1])};
    for (const Index i : active) {
      for (const Index j : active) {
        if (i < j && distances(i, j) < best.height) best = {i, j, distances(i, j)};
      }
    }
    const auto [kept, freed, height] = tree.emplace_back(best);
    std::erase(active, freed);
    sizes[kept] += sizes[freed];
    for (const Index i : active) {
      distances(kept, i) += (distances(freed, i) - distances(kept, i)) * sizes[freed] / sizes[kept];
      distances(i, kept) = distances(kept, i);
    }
  }
  return tree;
}

}  // namespace oncoloom::learn
