#include <algorithm>
#include <cmath>

#include "oncoloom/cohort/matrix.hpp"
#include "oncoloom/cohort/survival.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::cohort {
namespace {

/// Sets scores(sample, set) from score(genes, values), which fills in one set's.
template <class Score>
void score_all(const SetMembers& members, Matrix<double>& scores, const Score& score) {
  parallel_blocks(members.names.size(), 8, [&](std::size_t first, std::size_t count) {
    Matrix<double> block(count, scores.rows());
    for (std::size_t s = 0; s < count; ++s) score(members.positions[first + s], block.row(s));
    for (std::size_t i = 0; i < scores.rows(); ++i) {
      for (std::size_t s = 0; s < count; ++s) scores(i, first + s) = block(s, i);
    }
  });
}

/// A gene that was not tested could be the altered one, so without a 1 it leaves the answer unknown.
void any_altered(const FeatureBits& bits, const SetMembers& members, Matrix<double>& scores) {
  score_all(members, scores, [&](const Indices& genes, std::span<double> values) {
    std::vector<Word> any(words_for(values.size()));
    std::vector<Word> known(any.size(), ~Word{0});
    for (const Index gene : genes) {
      std::ranges::transform(any, bits.ones.row(gene), any.begin(), std::bit_or());
      std::ranges::transform(known, bits.known.row(gene), known.begin(), std::bit_and());
    }
    std::ranges::fill(values, not_available);
    for_each_one(known, [&](Index i) { values[i] = 0; });
    for_each_one(any, [&](Index i) { values[i] = 1; });
  });
}

void mean_z_scores(const FeatureTable& table, const SetMembers& members, Matrix<double>& scores) {
  const Indices rows = order_by_name(table.samples);
  Matrix<double> z(table.features.size(), rows.size());  // zero where missing
  std::vector<Indices> missing(z.rows());
  Monitor silent;
  table.for_each(rows, silent, [&](Index gene, std::span<double> values) {
    for (std::size_t i = 0; i < rows.size(); ++i) z(gene, rows[i]) = values[i];
    const ZScore z_score(keep_present(values));
    for (Index i = 0; i < rows.size(); ++i) {
      if (std::isnan(z(gene, i))) missing[gene].push_back(i);
      z(gene, i) = std::isnan(z(gene, i)) ? 0 : z_score(z(gene, i));
    }
  });
  score_all(members, scores, [&](const Indices& genes, std::span<double> values) {
    std::vector<double> counts(values.size(), static_cast<double>(genes.size()));
    for (const Index gene : genes) {
      compute::add_scaled(1, z.row(gene), values);
      for (const Index i : missing[gene]) --counts[i];
    }
    std::ranges::transform(values, counts, values.begin(), std::divides());
  });
}

}  // namespace

FeatureTable score_sets(const FeatureTable& table, const std::vector<GeneSet>& sets, Monitor& monitor) {
  const SetMembers members = match_sets(table.features, sets, table.source, monitor);
  Table<double> scores{{table.source, table.samples, members.names},
                       Matrix<double>(table.samples.size(), members.names.size())};
  if (table.is_binary()) {
    any_altered(table.bits(), members, scores.values);
    monitor.note("a set is 1 where any of its genes is");
  } else {
    mean_z_scores(table, members, scores.values);
    monitor.note("a set's value is the mean z-score of its genes");
  }
  return FeatureTable(std::move(scores));
}

}  // namespace oncoloom::cohort
