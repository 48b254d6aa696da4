#include "loa/network.hpp"

#include <algorithm>
#include <bit>
#include <string_view>
#include <unordered_map>

#include "oncoloom/compute/rank_two.hpp"
#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/factorise.hpp"
#include "oncoloom/learn/skipgram.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t walks_each = 10;
constexpr std::size_t walk_length = 10;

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
  SharedCarriers(const GeneData& gene, const Half& training, const Indices& rows)
      : gene_(gene), training_(training), rows_(rows) {
    for (Indices& counts : shared) counts.resize(compute::padded_bits(rows.size()));
  }

  /// Fills `shared` up to and including `node`.
  void count(std::size_t node) {
    const std::size_t strips = compute::padded_bits(node + 1) / compute::strip_bits;
    const std::size_t carriers = gene_.carriers[0][rows_[node]];
    const std::size_t cost_by_carrier = carriers * (4 + 2 * strips) + 64 * strips * std::bit_width(carriers);
    const std::size_t cost_by_partner = node * (20 + training_.words() / 4);
    if (rows_.size() > word_bits && cost_by_carrier < cost_by_partner) {
      by_carrier(node, strips);
    } else {
      by_partner(node);
    }
  }

  std::array<Indices, 2> shared;  ///< Among cases, and among controls.

 private:
  [[nodiscard]] std::span<const Word> row(std::size_t node) const {
    return training_.of(gene_.read.bits, rows_[node]);
  }

  void by_partner(std::size_t node) {
    const std::array bounds{Index{0}, static_cast<Index>(training_.case_words()),
                            static_cast<Index>(training_.words())};
    std::array<Index, 2> counts{};
    for (std::size_t other = 0; other <= node; ++other) {
      compute::count_by_cell(row(node), row(other), bounds, counts);
      shared[0][other] = counts[0];
      shared[1][other] = counts[1];
    }
  }

  void by_carrier(std::size_t node, std::size_t strips) {
    if (by_sample_.rows() == 0)
      by_sample_ = compute::transposed(gene_.read.bits, rows_, training_.words() * word_bits);
    samples_.clear();
    for_each_one(row(node), [&](Index sample) { samples_.push_back(sample); });
    const auto controls = std::ranges::lower_bound(samples_, training_.case_words() * word_bits);
    const std::size_t width = strips * compute::strip_bits;
    compute::count_columns(by_sample_, {samples_.begin(), controls}, std::span(shared[0]).first(width));
    compute::count_columns(by_sample_, {controls, samples_.end()}, std::span(shared[1]).first(width));
  }

  const GeneData& gene_;
  const Half& training_;
  const Indices& rows_;
  BitMatrix by_sample_;
  Indices samples_;
};

/// Where a walk can go from each node. Sums are kept for every stretch of a row, and not for every edge.
class Steps {
 public:
  explicit Steps(const Network& network)
      : network_(network),
        members_(network.counts.size()),
        sums_(members_.size(), members_.size() / stretch + 1) {
    for (Index v = 0; v < network.node_of.size(); ++v) members_[network.node_of[v]].push_back(v);
    for (std::size_t node = 0; node < members_.size(); ++node) {
      double sum = 0;
      for (std::size_t s = 0; s < sums_.cols(); ++s) {
        for (std::size_t j = s * stretch; j < end_of(s); ++j) sum += weight(node, j);
        sums_(node, s) = sum;
      }
    }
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
  network.loa = Matrix<float>(rows.size(), rows.size());
  SharedCarriers counter(gene, training, rows);
  const auto& [shared_cases, shared_controls] = counter.shared;
  Indices cases;
  Indices controls;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    counter.count(i);
    cases.push_back(shared_cases[i]);
    controls.push_back(shared_controls[i]);
    compute::log_jaccard_ratios({cases[i], cases, shared_cases}, {controls[i], controls, shared_controls},
                                epsilon, network.loa.row(i).first(i));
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
  compute::exponentiate(network.loa.flat());
  return {learn::nmf_scores(network.loa, network.counts), network.counts, network.node_of};
}

Embedding embed_walks(const Matrix<Index>& walks, std::size_t variants, Random& random, Monitor& monitor) {
  return {learn::skipgram(walks, variants, random, monitor), std::vector<double>(variants, 1),
          all_indices(variants)};
}

}  // namespace oncoloom::loa
