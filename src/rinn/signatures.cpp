#include "oncoloom/rinn/signatures.hpp"

#include <cmath>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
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

/// Of one of the `directions` with all of them.
Matrix<double> cosines_with(const Matrix<float>& all, Index row) {
  Matrix<double> cosines(1, all.rows());
  compute::dot_rows(all, all.select_rows(std::span(&row, 1)).cast<double>(), cosines);
  return cosines;
}

/// With `gene` and `other` among the rows of the models' directions.
std::vector<Neighbour> nearest_to(Index gene, const std::vector<Matrix<float>>& models, std::size_t count) {
  Matrix<double> cosines(models.size(), models.front().rows());
  std::vector<double> sums(cosines.cols());
  for (std::size_t m = 0; m < models.size(); ++m) {
    std::ranges::copy(cosines_with(models[m], gene).flat(), cosines.row(m).begin());
    compute::add_scaled(1, cosines.row(m), sums);
  }
  sums[gene] = not_available;
  std::vector<Neighbour> nearest;
  for (const Index other : largest(sums, count)) {
    const std::vector<double> each = cosines.column(other);
    nearest.push_back({gene, other, nearest.size() + 1, stats::mean(each), stats::standard_deviation(each)});
  }
  return nearest;
}

void count_hits(const Ensemble& ensemble, Random random, Signatures& found) {
  constexpr std::size_t relabellings = 9999;
  const std::size_t count = found.genes.size();
  BitMatrix member(count, ensemble.pathways.names.size());
  for (std::size_t set = 0; set < member.cols(); ++set) {
    for (std::size_t i = 0; i < count; ++i) {
      if (std::ranges::binary_search(ensemble.pathways.positions[set], found.genes[i])) member.set(i, set);
    }
  }
  BitMatrix together(count, count);
  double pairs = 0;
  Indices shared(count);
  for (std::size_t i = 0; i < count; ++i) {
    compute::count_shared(member.row(i), member, 0, shared);
    for (std::size_t j = 0; j < count; ++j) {
      if (i == j || shared[j] == 0) continue;
      together.set(i, j);
      ++pairs;
    }
  }
  for (Neighbour& one : found.neighbours) one.same_pathway = together(one.gene, one.other);
  found.hits = std::ranges::count_if(found.neighbours, &Neighbour::same_pathway);
  found.expected_hits =
      static_cast<double>(found.neighbours.size()) * pairs / static_cast<double>(count * (count - 1));
  double as_many = 1;
  Indices labels = all_indices(count);
  for (std::size_t i = 0; i < relabellings; ++i) {
    random.shuffle(labels);
    const std::size_t hits = std::ranges::count_if(found.neighbours, [&](const Neighbour& one) {
      return together(labels[one.gene], labels[one.other]);
    });
    if (hits >= found.hits) ++as_many;
  }
  found.p = as_many / (relabellings + 1);
}

learn::Communities communities(const Signatures& found, std::size_t ranks, Random random) {
  std::vector<learn::Link> links;
  for (const Neighbour& one : found.neighbours) {
    if (one.rank <= ranks && one.cosine > 0) links.push_back({one.gene, one.other, one.cosine});
  }
  return learn::louvain(found.genes.size(), links, random);
}

bool is_nonzero(float weight) { return weight != 0; }

}  // namespace

Signatures compare_signatures(const Ensemble& ensemble, std::size_t neighbours, Random random,
                              Monitor& monitor) {
  Signatures found;
  Names silent;
  for (const Index input : ensemble.chosen) {
    const bool has_weight = std::ranges::any_of(ensemble.models, [&](const Archive& model) {
      return std::ranges::any_of(model.array<float>("input.bits", ensemble.inputs.size()).row(input),
                                 is_nonzero);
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
  std::vector<std::vector<Neighbour>> nearest(found.genes.size());
  parallel_for(nearest.size(),
               [&](std::size_t i) { nearest[i] = nearest_to(static_cast<Index>(i), models, neighbours); });
  for (const auto& some : nearest) found.neighbours.insert(found.neighbours.end(), some.begin(), some.end());

  if (ensemble.pathways.names.size() > 1) count_hits(ensemble, random.derive("labels"), found);
  found.by_nearest = communities(found, 1, random.derive("nearest"));
  found.by_all = communities(found, neighbours, random.derive("all"));
  for (Neighbour& one : found.neighbours) {
    one.gene = found.genes[one.gene];
    one.other = found.genes[one.other];
  }
  return found;
}

Table<double> signatures_of(const Archive& model, const Indices& inputs) {
  const Description description = Description::load(model);
  const Matrix<float>& weights = model.array<float>("input.bits", description.inputs.size());
  const Indices units = indices_where(weights.cols(), [&](Index unit) {
    return std::ranges::any_of(inputs, [&](Index input) { return is_nonzero(weights(input, unit)); });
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
