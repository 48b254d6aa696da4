#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/cluster.hpp"

namespace oncoloom::learn {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// points x clusters: the summed distance from each point to the members of each cluster.
Matrix<double> distance_sums(const Matrix<double>& points, std::span<const double> counts,
                             const Indices& labels, std::size_t clusters) {
  Indices order = all_indices(labels.size());
  std::ranges::stable_sort(order, {}, [&](Index i) { return labels[i]; });
  const Matrix<double> sorted = points.select(all_indices(points.rows()), order);
  const std::vector<double> weights = pick(std::vector(counts.begin(), counts.end()), order);
  Indices sizes(clusters);
  for (const Index label : labels) ++sizes[label];

  Matrix<double> sums(labels.size(), clusters);
  parallel_blocks(order.size(), 512, [&](std::size_t start, std::size_t count) {
    std::vector<double> squares(labels.size());
    for (std::size_t i = start; i < start + count; ++i) {
      compute::squared_distances(sorted, i, squares);
      for (std::size_t c = 0, first = 0; c < clusters; first += sizes[c++]) {
        sums(order[i], c) = compute::weighted_root_sum(std::span(squares).subspan(first, sizes[c]),
                                                       std::span(weights).subspan(first, sizes[c]));
      }
    }
  });
  return sums;
}

/// The summed silhouette of `labels`, whose clusters are unions of those of `fine`.
double silhouette_sum(const Indices& labels, std::size_t clusters, const Indices& fine,
                      const Matrix<double>& fine_sums, std::span<const double> counts) {
  Indices coarse_of(fine_sums.cols());
  std::vector<double> sizes(clusters);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    coarse_of[fine[i]] = labels[i];
    sizes[labels[i]] += counts[i];
  }
  double total = 0;
  std::vector<double> sums(clusters);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Index own = labels[i];
    if (sizes[own] < 2) continue;  // a singleton scores zero
    std::ranges::fill(sums, 0);
    for (std::size_t c = 0; c < coarse_of.size(); ++c) sums[coarse_of[c]] += fine_sums(i, c);
    const double within = sums[own] / (sizes[own] - 1);
    double nearest = infinity;
    for (std::size_t c = 0; c < clusters; ++c) {
      if (c != own) nearest = std::min(nearest, sums[c] / sizes[c]);
    }
    total += counts[i] * (nearest - within) / std::max(nearest, within);
  }
  return total;
}

}  // namespace

std::vector<Merge> ward_tree(const Matrix<double>& points, std::span<const double> counts) {
  // The clusters still to merge fill the first `active` slots of these.
  Matrix<double> centres = points;
  std::vector<double> sizes(counts.begin(), counts.end());
  Indices member = all_indices(sizes.size());
  std::vector<double> all_costs(sizes.size());
  std::vector<Merge> tree;
  Indices chain;
  for (std::size_t active = sizes.size(); active > 1;) {
    if (chain.empty()) chain.push_back(0);
    const Index tip = chain.back();
    const std::span<double> costs = std::span(all_costs).first(active);
    compute::squared_distances(centres, tip, costs);
    costs[tip] = infinity;
    // Deeper links cannot be nearer than the last, but rounding could make them seem so and close a loop.
    for (std::size_t i = 0; i + 2 < chain.size(); ++i) costs[chain[i]] = infinity;
    const double least = compute::ward_costs(sizes[tip], sizes, costs);
    if (chain.size() < 2 || costs[chain[chain.size() - 2]] > least) {
      chain.push_back(static_cast<Index>(std::ranges::find(costs, least) - costs.begin()));
      continue;
    }
    const auto [kept, freed] = std::minmax({tip, chain[chain.size() - 2]});
    chain.resize(chain.size() - 2);
    tree.push_back({member[kept], member[freed], std::sqrt(2 * least)});
    sizes[kept] += sizes[freed];
    const auto last = static_cast<Index>(--active);
    for (std::size_t d = 0; d < centres.rows(); ++d) {
      centres(d, kept) += (centres(d, freed) - centres(d, kept)) * sizes[freed] / sizes[kept];
      centres(d, freed) = centres(d, last);
    }
    sizes[freed] = sizes[last];
    member[freed] = member[last];
    std::ranges::replace(chain, last, freed);
  }
  std::ranges::stable_sort(tree, {}, &Merge::height);
  return tree;
}

Indices cut_tree(std::span<const Merge> tree, std::size_t clusters) {
  const std::size_t count = tree.size() + 1;
  Indices parent = all_indices(count);
  const auto root = [&](Index i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  for (const Merge& merge : tree.first(count - clusters)) {
    const auto [low, high] = std::minmax({root(merge.first), root(merge.second)});
    parent[high] = low;
  }
  Indices labels(count);
  Index next = 0;
  for (Index i = 0; i < count; ++i) labels[i] = root(i) == i ? next++ : labels[root(i)];
  return labels;
}

Indices silhouette_clusters(const Matrix<double>& points, std::span<const double> counts,
                            std::size_t max_clusters) {
  const std::vector<Merge> tree = ward_tree(points, counts);
  const double total = std::reduce(counts.begin(), counts.end());
  const auto real_merges =
      std::ranges::count_if(tree, [&](const Merge& m) { return m.height > 1e-9 * tree.back().height; });
  const std::size_t most = std::min(
      {max_clusters, static_cast<std::size_t>(total) - 1, static_cast<std::size_t>(real_merges) + 1});
  Indices best(counts.size());
  if (most < 2) return best;

  const Indices fine = cut_tree(tree, most);
  const Matrix<double> fine_sums = distance_sums(points, counts, fine, most);
  double best_score = -infinity;
  for (std::size_t clusters = 2; clusters <= most; ++clusters) {
    Indices labels = cut_tree(tree, clusters);
    if (const double score = silhouette_sum(labels, clusters, fine, fine_sums, counts) / total;
        score > best_score + 1e-12) {
      best_score = score;
      best = std::move(labels);
    }
  }
  return best;
}

}  // namespace oncoloom::learn
