#include "oncoloom/loa/network.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/factorise.hpp"
#include "oncoloom/learn/skipgram.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t walks_each = 10;
constexpr std::size_t walk_length = 10;

/// The first variant of each node.
Indices collapse(const BitMatrix& carriers, Network& network) {
  std::unordered_map<std::string_view, Index> nodes;
  Indices firsts;
  for (Index v = 0; v < carriers.rows(); ++v) {
    const std::span<const Word> row = carriers.row(v);
    const auto [entry, added] = nodes.emplace(
        std::string_view(reinterpret_cast<const char*>(row.data()), row.size_bytes()), firsts.size());
    if (added) {
      firsts.push_back(v);
      network.counts.push_back(0);
    }
    network.node_of.push_back(entry->second);
    ++network.counts[entry->second];
  }
  return firsts;
}

/// Where a walk can go from each node.
class Steps {
 public:
  explicit Steps(const Network& network) : network_(network), members_(network.counts.size()) {
    for (Index v = 0; v < network.node_of.size(); ++v) members_[network.node_of[v]].push_back(v);
    for (std::size_t node = 0; node < members_.size(); ++node) {
      double sum = 0;
      for (Index other = 0; other < members_.size(); ++other) {
        if (network.loa(node, other) <= 0) continue;
        sum += network.loa(node, other) * network.counts[other];
        edges_.push_back({static_cast<float>(sum), other});
      }
      starts_.push_back(edges_.size());
    }
  }

  Index from(Index variant, Random& random) const {
    const Index node = network_.node_of[variant];
    const auto edges = std::span(edges_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
    if (edges.empty()) {
      const Index other = random.below(network_.node_of.size() - 1);
      return other < variant ? other : other + 1;
    }
    const double draw = random.uniform() * edges.back().cumulative;
    const Indices& group = members_[std::ranges::lower_bound(edges, draw, {}, &Edge::cumulative)->node];
    return group[random.below(group.size())];
  }

 private:
  struct Edge {
    float cumulative;
    Index node;
  };
  const Network& network_;
  std::vector<Indices> members_;
  std::vector<std::size_t> starts_{0};
  std::vector<Edge> edges_;
};

}  // namespace

Network build_network(const BitMatrix& carriers, std::size_t case_words, double epsilon) {
  Network network;
  const BitMatrix nodes = carriers.select_rows(collapse(carriers, network));
  const std::size_t count = nodes.rows();
  network.loa = Matrix<float>(count, count);
  Indices cases(count);
  Indices controls(count);
  Indices shared_cases(count);
  Indices shared_controls(count);
  for (std::size_t i = 0; i < count; ++i) {
    compute::count_shared(nodes.row(i).first(case_words), nodes, 0, std::span(shared_cases).first(i + 1));
    compute::count_shared(nodes.row(i).subspan(case_words), nodes, case_words,
                          std::span(shared_controls).first(i + 1));
    cases[i] = shared_cases[i];
    controls[i] = shared_controls[i];
    for (std::size_t j = 0; j < i; ++j) {
      if (shared_cases[j] + shared_controls[j] == 0) continue;
      const double case_union = cases[i] + cases[j] - shared_cases[j];
      const double control_union = controls[i] + controls[j] - shared_controls[j];
      if (case_union == 0 || control_union == 0) continue;
      network.loa(i, j) = static_cast<float>(std::log((shared_cases[j] / case_union + epsilon) /
                                                      (shared_controls[j] / control_union + epsilon)));
    }
  }
  network.loa.mirror_lower_triangle();
  return network;
}

Matrix<Index> random_walks(const Network& network, Random& random) {
  const Steps steps(network);
  const std::size_t variants = network.node_of.size();
  Matrix<Index> walks(walks_each * variants, walk_length);
  std::size_t next = 0;
  for (std::size_t round = 0; round < walks_each; ++round) {
    for (const Index start : random.permutation(variants)) {
      const std::span<Index> walk = walks.row(next++);
      walk[0] = start;
      for (std::size_t i = 1; i < walk_length; ++i) walk[i] = steps.from(walk[i - 1], random);
    }
  }
  return walks;
}

Indices pca_modules(const Network& network, std::size_t max_modules) {
  const Matrix<double> points = learn::pca_scores(network.loa, network.counts);
  return pick(learn::silhouette_clusters(points, network.counts, max_modules), network.node_of);
}

Indices skipgram_modules(const Network& network, std::size_t max_modules, Random random, Monitor& monitor) {
  const std::size_t variants = network.node_of.size();
  const Matrix<Index> walks = random_walks(network, random);
  return learn::silhouette_clusters(learn::skipgram(walks, variants, random, monitor),
                                    std::vector<double>(variants, 1), max_modules);
}

Indices nmf_modules(Network network, std::size_t max_modules) {
  for (float& value : network.loa.flat()) value = std::exp(value);
  const Matrix<double> points = learn::nmf_scores(network.loa, network.counts);
  return pick(learn::silhouette_clusters(points, network.counts, max_modules), network.node_of);
}

}  // namespace oncoloom::loa
