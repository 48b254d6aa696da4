#include "oncoloom/vnn/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"

namespace oncoloom::vnn {
namespace {

Indices occurring(const Indices& owners, const Indices& rows, std::size_t count) {
  std::vector<bool> occurs(count);
  for (const Index row : rows) occurs[owners[row]] = true;
  return indices_where(count, [&](Index owner) { return occurs[owner]; });
}

}  // namespace

std::string_view alteration_of(std::string_view feature) {
  const std::size_t colon = feature.rfind(':');
  if (colon == std::string_view::npos) return {};
  const std::string_view type = feature.substr(colon + 1);
  return std::ranges::count(alteration_types, type) > 0 ? type : std::string_view();
}

std::string_view gene_of(std::string_view feature) {
  const std::string_view type = alteration_of(feature);
  return type.empty() ? feature : feature.substr(0, feature.size() - type.size() - 1);
}

Names genes_of(const Names& features) {
  Names genes;
  for (const std::string& feature : features) genes.emplace_back(gene_of(feature));
  return distinct(std::move(genes));
}

Indices varying_genes(const BitMatrix& genotypes) {
  const Indices counts = genotypes.column_counts();
  return indices_where(counts.size(),
                       [&](Index gene) { return counts[gene] > 0 && counts[gene] < genotypes.rows(); });
}

void add_alterations(BinaryTable& genotypes, const BinaryTable& calls, std::string_view type,
                     Monitor& monitor) {
  Join join = join_samples({&genotypes, &calls}, monitor);
  const std::size_t before = genotypes.features.size();
  for (const std::string& gene : calls.features)
    genotypes.features.push_back(fmt::format("{}:{}", gene, type));
  if (distinct(genotypes.features).size() < genotypes.features.size()) {
    throw InputError(fmt::format("{} and {} both hold {}s", genotypes.source, calls.source, type));
  }
  BitMatrix joined(join.samples.size(), genotypes.features.size());
  for (std::size_t i = 0; i < joined.rows(); ++i) {
    std::ranges::copy(genotypes.values.row(join.rows[0][i]), joined.row(i).begin());
    for_each_one(calls.values.row(join.rows[1][i]), [&](Index gene) { joined.set(i, before + gene); });
  }
  genotypes.samples = std::move(join.samples);
  genotypes.values = std::move(joined);
}

Indices ordered_by(const Indices& owners, std::size_t count, const Indices& rows) {
  Indices next(count + 1);
  for (const Index row : rows) ++next[owners[row] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Indices ordered(rows.size());
  for (const Index row : rows) ordered[next[owners[row]]++] = row;
  return ordered;
}

Indices positions_in(const Indices& some, std::size_t count) {
  Indices positions(count, absent);
  for (Index i = 0; i < some.size(); ++i) positions[some[i]] = i;
  return positions;
}

Measured::Measured(const Data& data, const Indices& rows)
    : cells(occurring(data.cells, rows, data.cell_names.size())),
      drugs(occurring(data.drugs, rows, data.drug_names.size())),
      starts(drugs.size() + 1),
      cases(rows.size()),
      responses(rows.size()) {
  const Indices cell_place = positions_in(cells, data.cell_names.size());
  const Indices drug_place = positions_in(drugs, data.drug_names.size());
  for (const Index row : rows) ++starts[drug_place[data.drugs[row]] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Indices next = starts;
  for (const Index row : rows) {
    const Index entry = next[drug_place[data.drugs[row]]]++;
    cases[entry] = cell_place[data.cells[row]];
    responses[entry] = data.responses[row];
  }

  const auto count = static_cast<double>(rows.size());
  mean = std::accumulate(responses.begin(), responses.end(), 0.0) / count;
  double overall = 0;
  for (std::size_t d = 0; d < drugs.size(); ++d) {
    const auto own = std::span(responses).subspan(starts[d], starts[d + 1] - starts[d]);
    drug_means.push_back(std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size()));
    for (const float response : own) {
      variance += std::pow(response - drug_means[d], 2) / count;
      overall += std::pow(response - mean, 2) / count;
    }
  }
  if (variance == 0) variance = overall > 0 ? overall : 1;
}

Matrix<float> Measured::residuals() const {
  Matrix<float> means(cells.size(), drugs.size());
  std::vector<float> repeats(cells.size());
  for (std::size_t d = 0; d < drugs.size(); ++d) {
    std::ranges::fill(repeats, 0.0F);
    for (Index entry = starts[d]; entry < starts[d + 1]; ++entry) {
      float& so_far = means(cases[entry], d);
      so_far += (static_cast<float>(responses[entry] - drug_means[d]) - so_far) / ++repeats[cases[entry]];
    }
  }
  return means;
}

}  // namespace oncoloom::vnn
