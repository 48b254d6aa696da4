#include "loa/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <string_view>
#include <unordered_map>

#include "oncoloom/compute/rank_two.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/factorise.hpp"
#include "oncoloom/learn/skipgram.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t walks_each = 10;
constexpr std::size_t walk_length = 10;
constexpr std::size_t nodes_together = 256;  ///< On one thread.

/// A row of the gene for each node.
Indices collapse(const GeneData& gene, const Half& training, Network& network) {
  Indices order = all_indices(gene.kept.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index v) { return gene.carriers[0][gene.kept[v]]; });
  std::unordered_map<std::string_view, Index> nodes;
  Indices rows;
  network.node_of.resize(order.size());
  for (const Index v : order) {
    const std::span<const Word> row = training.of(gene.read.bits, gene.kept[v]);
    const auto [entry, added] = nodes.emplace(
        std::string_view(reinterpret_cast<const char*>(row.data()), row.size_bytes()), rows.size());
    if (added) {
      rows.push_back(gene.kept[v]);
      network.counts.push_back(0);
    }
    network.node_of[v] = entry->second;
    ++network.counts[entry->second];
  }
  return rows;
}

/// Counts the cases and the controls that a node shares with each commoner one. A common node has few of
/// those, and is compared with each. A rare one has few carriers, and adds up what each of them carries.
class SharedCarriers {
 public:
  /// Among cases, and among controls, for each node and then some.
  using Counts = std::array<Indices, 2>;

  SharedCarriers(const GeneData& gene, const Half& training, const Indices& rows)
      : gene_(gene), training_(training), rows_(rows) {
    if (std::ranges::any_of(all_indices(rows.size()), [&](Index node) { return is_rare(node); })) {
      by_sample_ = compute::transposed(gene_.read.bits, rows_, training_.words() * word_bits);
    }
  }

  [[nodiscard]] std::pair<Index, Index> between(std::size_t node, std::size_t other) const {
    const std::array bounds{Index{0}, static_cast<Index>(training_.case_words()),
                            static_cast<Index>(training_.words())};
    std::array<Index, 2> counts{};
    compute::count_by_cell(row(node), row(other), bounds, counts);
    return {counts[0], counts[1]};
  }

  /// For the nodes before `node`.
  void count(std::size_t node, Counts& shared) const {
    for (Indices& counts : shared) counts.resize(compute::padded_bits(node + 1));
    if (!is_rare(node)) {
      for (std::size_t other = 0; other < node; ++other) {
        std::tie(shared[0][other], shared[1][other]) = between(node, other);
      }
      return;
    }
    Indices samples;
    samples.reserve(gene_.carriers[0][rows_[node]]);
    for_each_one(row(node), [&](Index sample) { samples.push_back(sample); });
    const auto controls = std::ranges::lower_bound(samples, training_.case_words() * word_bits);
    compute::count_columns(by_sample_, {samples.begin(), controls}, shared[0]);
    compute::count_columns(by_sample_, {controls, samples.end()}, shared[1]);
  }

 private:
  [[nodiscard]] std::span<const Word> row(std::size_t node) const {
    return training_.of(gene_.read.bits, rows_[node]);
  }

  [[nodiscard]] bool is_rare(std::size_t node) const {
    const std::size_t strips = compute::padded_bits(node + 1) / compute::strip_bits;
    const std::size_t carriers = gene_.carriers[0][rows_[node]];
    const std::size_t cost_by_carrier = carriers * (4 + 2 * strips) + 64 * strips * std::bit_width(carriers);
    const std::size_t cost_by_partner = node * (20 + training_.words() / 4);
    return rows_.size() > word_bits && cost_by_carrier < cost_by_partner;
  }

  const GeneData& gene_;
  const Half& training_;
  const Indices& rows_;
  BitMatrix by_sample_;
};

/// Where a walk can go from each node. Sums are kept for every stretch of a row, and not for every edge.
class Steps {
 public:
  explicit Steps(const Network& network)
      : network_(network),
        members_(network.counts.size()),
        sums_(members_.size(), members_.size() / stretch + 1) {
    for (Index v = 0; v < network.node_of.size(); ++v) members_[network.node_of[v]].push_back(v);
    parallel_blocks(members_.size(), nodes_together, [&](std::size_t first, std::size_t count) {
      for (std::size_t node = first; node < first + count; ++node) {
        double sum = 0;
        for (std::size_t s = 0; s < sums_.cols(); ++s) {
          for (std::size_t j = s * stretch; j < end_of(s); ++j) sum += weight(node, j);
          sums_(node, s) = sum;
        }
      }
    });
  }

  Index from(Index variant, Random& random) const {
    const Index node = network_.node_of[variant];
    const std::span<const double> sums = sums_.row(node);
    if (sums.back() == 0) {
      const Index other = random.below(network_.node_of.size() - 1);
      return other < variant ? other : other + 1;
    }
    const double draw = (1 - random.uniform()) * sums.back();
    const std::size_t s = std::ranges::lower_bound(sums, draw) - sums.begin();
    std::size_t next = s * stretch;
    double sum = s == 0 ? 0 : sums[s - 1];
    while (next + 1 < end_of(s) && (sum += weight(node, next)) < draw) ++next;
    return members_[next][random.below(members_[next].size())];
  }

 private:
  static constexpr std::size_t stretch = 32;

  [[nodiscard]] std::size_t end_of(std::size_t s) const {
    return std::min(members_.size(), (s + 1) * stretch);
  }
  [[nodiscard]] double weight(std::size_t node, std::size_t other) const {
    const float loa = network_.loa(node, other);
    return (loa + std::abs(loa)) * network_.counts[other];  // twice the positive part, without a branch
  }

  const Network& network_;
  std::vector<Indices> members_;
  Matrix<double> sums_;
};

}  // namespace

bool Network::can_be_divided() const {
  return node_of.size() >= 3 && std::ranges::any_of(loa.flat(), [](float value) { return value != 0; });
}

Network build_network(const GeneData& gene, const Half& training, double epsilon) {
  Network network;
  const Indices rows = collapse(gene, training, network);
  require_memory(network_bytes(static_cast<double>(rows.size())),
                 fmt::format("the network of {}, with {} distinct variants,", gene.name, rows.size()),
                 "lower --max-variants, or give --min-freq or --region");
  network.loa = Matrix<float>(rows.size(), rows.size());
  const SharedCarriers counter(gene, training, rows);
  Indices cases(rows.size());
  Indices controls(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) std::tie(cases[i], controls[i]) = counter.between(i, i);
  parallel_blocks(rows.size(), nodes_together, [&](std::size_t first, std::size_t count) {
    SharedCarriers::Counts shared;
    for (std::size_t i = first; i < first + count; ++i) {
      counter.count(i, shared);
      compute::log_jaccard_ratios({cases[i], cases, shared[0]}, {controls[i], controls, shared[1]}, epsilon,
                                  network.loa.row(i).first(i));
    }
  });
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

Indices Embedding::modules(std::size_t max_modules) const {
  Indices labels = pick(learn::silhouette_clusters(points, counts, max_modules), point_of);
  Indices numbers(labels.size(), absent);
  Index next = 0;
  for (Index& label : labels) {
    if (numbers[label] == absent) numbers[label] = next++;
    label = numbers[label];
  }
  return labels;
}

Embedding embed_by_pca(const Network& network) {
  return {learn::pca_scores(network.loa, network.counts), network.counts, network.node_of};
}

Embedding embed_by_nmf(Network network) {
  parallel_blocks(network.loa.size(), 1 << 20, [&](std::size_t first, std::size_t count) {
    compute::exponentiate(network.loa.flat().subspan(first, count));
  });
  return {learn::nmf_scores(network.loa, network.counts), network.counts, network.node_of};
}

Embedding embed_walks(const Matrix<Index>& walks, std::size_t variants, Random& random, Monitor& monitor) {
  return {learn::skipgram(walks, variants, random, monitor), std::vector<double>(variants, 1),
          all_indices(variants)};
}

}  // namespace oncoloom::loa
