#include "oncoloom/rinn/signatures.hpp"

#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::rinn {
namespace {

/// Each row scaled to length one, unless it is zero.
Matrix<float> directions(Matrix<double> rows) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const auto row = rows.row(i);
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (double& value : row) value /= length > 0 ? length : 1;
  }
  return rows.cast<float>();
}

/// For each gene, the `count` others with the highest sums of cosines so far, whatever order they come in.
class Leaders {
 public:
  Leaders(std::size_t genes, std::size_t count)
      : count_(count), heaps_(genes * count, {infinity, absent}), bars_(genes, -infinity) {}

  void offer(std::size_t gene, std::size_t other, float sum) {
    if (sum < bars_[gene]) [[likely]]
      return;
    const auto heap = std::span(heaps_).subspan(gene * count_, count_);
    const Entry entry(-sum, static_cast<Index>(other));
    if (entry > heap.front()) return;
    std::ranges::pop_heap(heap);
    heap.back() = entry;
    std::ranges::push_heap(heap);
    bars_[gene] = -heap.front().first;
  }
  [[nodiscard]] Index other(std::size_t gene, std::size_t i) const {
    return heaps_[gene * count_ + i].second;
  }

 private:
  using Entry = std::pair<float, Index>;  ///< The sum negated, so that a heap's top is its worst.
  static constexpr float infinity = std::numeric_limits<float>::infinity();

  std::size_t count_;
  std::vector<Entry> heaps_;
  std::vector<float> bars_;
};

/// Each pair's product is taken once, in tiles, and offered to both of its rows.
Leaders find_leaders(compute::View all, std::size_t count) {
  constexpr std::size_t tile = 384;
  Leaders leaders(all.rows, count);
  std::vector<std::mutex> locks((all.rows + tile - 1) / tile);
  parallel_blocks(all.rows, tile, [&](std::size_t left, std::size_t width) {
    const compute::FlushDenormals flush;
    const compute::Tensor columns(all.cols, width);
    const compute::Tensor product(tile, width);
    compute::transpose(all.row_range(left, width), columns);
    for (std::size_t top = left; top < all.rows; top += tile) {
      const std::size_t height = std::min(tile, all.rows - top);
      compute::multiply(all.row_range(top, height), columns, product.top(height));
      const Matrix<float> sums = compute::download(product.top(height));
      const std::scoped_lock first(locks[left / tile]);
      const auto second = top > left ? std::unique_lock(locks[top / tile]) : std::unique_lock<std::mutex>();
      for (std::size_t i = 0; i < height; ++i) {
        for (std::size_t j = 0; j < (top > left ? width : i); ++j) {
          leaders.offer(top + i, left + j, sums(i, j));
          leaders.offer(left + j, top + i, sums(i, j));
        }
      }
    }
  });
  return leaders;
}

/// The leaders' sums are rounded, so their cosines are taken again. Genes are rows of the models' directions.
void rank_nearest(Index gene, const Leaders& leaders, const std::vector<Matrix<float>>& models,
                  std::span<Neighbour> nearest) {
  std::vector<double> cosines(models.size());
  for (std::size_t i = 0; i < nearest.size(); ++i) {
    std::ranges::transform(models, cosines.begin(), [&](const Matrix<float>& model) {
      const auto own = model.row(gene);
      return std::inner_product(own.begin(), own.end(), model.row(leaders.other(gene, i)).begin(), 0.0,
                                std::plus(), std::multiplies<double>());
    });
    nearest[i] = {gene, leaders.other(gene, i), 0, stats::mean(cosines), stats::standard_deviation(cosines)};
  }
  std::ranges::sort(nearest, {}, [](const Neighbour& one) { return std::pair(-one.cosine, one.other); });
  for (std::size_t i = 0; i < nearest.size(); ++i) nearest[i].rank = i + 1;
}

/// With the models' directions side by side, one product gives the sums of their cosines.
std::vector<Neighbour> nearest_neighbours(const std::vector<Matrix<float>>& models, std::size_t count) {
  const std::size_t genes = models.front().rows();
  count = std::min(count, genes - 1);
  require_memory(static_cast<double>(genes * count * sizeof(Neighbour)), "the list of neighbours",
                 "lower --neighbours, or choose --genes");
  std::size_t width = 0;
  for (const Matrix<float>& model : models) width += model.cols();
  const compute::Tensor all(genes, width);
  for (std::size_t first = 0; const Matrix<float>& model : models) {
    compute::upload(model.flat(), all.col_range(std::exchange(first, first + model.cols()), model.cols()));
  }
  std::vector<Neighbour> nearest(genes * count);
  const Leaders leaders = find_leaders(all, count);
  parallel_for(genes, [&](std::size_t gene) {
    rank_nearest(static_cast<Index>(gene), leaders, models, std::span(nearest).subspan(gene * count, count));
  });
  return nearest;
}

void count_hits(const Ensemble& ensemble, Random random, Signatures& found) {
  constexpr std::size_t relabellings = 9999;
  const std::size_t count = found.genes.size();
  BitMatrix members(ensemble.pathways.names.size(), count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const Index set : ensemble.pathways_of[found.genes[i]]) members.set(set, i);
  }
  BitMatrix together(count, count);
  double pairs = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (const Index set : ensemble.pathways_of[found.genes[i]]) {
      std::ranges::transform(together.row(i), members.row(set), together.row(i).begin(), std::bit_or());
    }
    pairs += compute::count_ones(together.row(i)) - 1;  // each chosen gene has a pathway, and so itself
  }
  for (Neighbour& one : found.neighbours) one.same_pathway = together(one.gene, one.other);
  found.hits = std::ranges::count_if(found.neighbours, &Neighbour::same_pathway);
  found.expected_hits =
      static_cast<double>(found.neighbours.size()) * pairs / static_cast<double>(count * (count - 1));
  std::vector<std::pair<Index, Index>> links;
  for (const Neighbour& one : found.neighbours) links.emplace_back(one.gene, one.other);
  std::atomic<std::size_t> as_many = 1;
  parallel_blocks(relabellings, 500, [&](std::size_t first, std::size_t size) {
    Random own = random.derive(std::to_string(first));
    Indices labels = all_indices(count);
    for (std::size_t i = 0; i < size; ++i) {
      own.shuffle(labels);
      std::size_t hits = 0;
      for (const auto& [gene, other] : links) hits += together(labels[gene], labels[other]) ? 1 : 0;
      if (hits >= found.hits) ++as_many;
    }
  });
  found.p = static_cast<double>(as_many) / (relabellings + 1);
}

}  // namespace

Signatures compare_signatures(const Ensemble& ensemble, std::size_t neighbours, Random random,
                              Monitor& monitor) {
  Signatures found;
  Names silent;
  for (const Index input : ensemble.chosen) {
    const bool has_weight = std::ranges::any_of(ensemble.models, [&](const Archive& model) {
      return peak_of(model.array<float>("input.bits").row(input)) > 0;
    });
    has_weight ? found.genes.push_back(input) : silent.push_back(ensemble.inputs[input]);
  }
  monitor.dropped("alterations whose weights are all zero", silent);
  if (found.genes.size() < 2) {
    throw InputError("fewer than two of these alterations have a weight to compare",
                     "choose more genes, or train with a smaller --l1");
  }
  std::vector<Matrix<float>> models;
  for (const Archive& model : ensemble.models) {
    models.push_back(directions(signatures_of(model, found.genes).values));
  }
  found.neighbours = nearest_neighbours(models, neighbours);
  if (ensemble.pathways.names.size() > 1) count_hits(ensemble, random.derive("labels"), found);
  for (Neighbour& one : found.neighbours) {
    one.gene = found.genes[one.gene];
    one.other = found.genes[one.other];
  }
  return found;
}

learn::Communities find_communities(const Signatures& found, std::size_t ranks, Random random) {
  const auto node = [&](Index gene) {
    return static_cast<Index>(std::ranges::lower_bound(found.genes, gene) - found.genes.begin());
  };
  std::vector<learn::Link> links;
  for (const Neighbour& one : found.neighbours) {
    if (one.rank <= ranks && one.cosine > 0) links.push_back({node(one.gene), node(one.other), one.cosine});
  }
  return learn::louvain(found.genes.size(), links, random);
}

Table<double> signatures_of(const Archive& model, const Indices& inputs) {
  const Description description = Description::load(model);
  const Matrix<float>& weights = model.array<float>("input.bits", description.inputs.size());
  const Indices units = indices_where(weights.cols(), [&](Index unit) {
    return std::ranges::any_of(inputs, [&](Index input) { return weights(input, unit) != 0; });
  });
  Table<double> table{{.samples = pick(description.inputs, inputs)},
                      weights.select(inputs, units).cast<double>()};
  for (const Index unit : units) table.features.push_back(description.unit_name(unit));
  return table;
}

Matrix<double> cosine_distances(const Matrix<double>& rows) {
  const Matrix<float> all = directions(rows);
  Matrix<double> distances(rows.rows(), rows.rows());
  compute::dot_rows(all, all.cast<double>(), distances);
  for (double& value : distances.flat()) value = std::max(0.0, 1 - value);
  return distances;
}

}  // namespace oncoloom::rinn
