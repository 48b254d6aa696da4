#include "cevae/cohort.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/regression.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

constexpr std::size_t max_gene_proxies = 200;
constexpr double min_proxy_rate = 0.01;
/// The models cost the cube of their width.
constexpr std::size_t max_columns = 1000;
constexpr std::size_t min_samples = 20;

using Columns = std::vector<std::vector<double>>;

Indices named_columns(const Labels& table, const Names& names) {
  Names found;
  for (const auto& name : names) found.push_back(table.features[table.column(name)]);
  return NameIndex(table.features).find(distinct(found));
}

/// The outcomes that can be analysed, grouped by the joined samples that have them.
std::map<Indices, Indices> group_outcomes(const Table<double>& outcomes, const Join& join,
                                          const Options& options, Monitor& monitor) {
  std::map<Indices, Indices> groups;
  Names unusable;
  for (const Index col : options.columns.empty() ? order_by_name(outcomes.features)
                                                 : named_columns(outcomes, options.columns)) {
    const std::vector<double> values = pick(outcomes.values.column(col), join.rows[1]);
    const Indices present = indices_where(values.size(), [&](Index i) { return !std::isnan(values[i]); });
    const std::string& name = outcomes.features[col];
    if (present.size() < min_samples || stats::is_constant(pick(values, present))) {
      unusable.push_back(name);
      continue;
    }
    monitor.dropped(
        fmt::format("samples without a value of {}", name),
        pick(join.samples, indices_where(values.size(), [&](Index i) { return std::isnan(values[i]); })));
    groups[present].push_back(col);
  }
  const std::string fault = fmt::format("constant, or known for fewer than {} matched samples", min_samples);
  if (groups.empty() || (!unusable.empty() && !options.columns.empty())) {
    throw InputError(fmt::format("{}: the outcome {} is {}", outcomes.source, preview(unusable), fault));
  }
  monitor.dropped("outcomes that are " + fault, unusable);
  return groups;
}

/// Makes a column of two values 0/1 and standardises any other. Constants are left out: they adjust for
/// nothing, and a Gaussian fitted to one has no floor to its loss.
void add_column(std::vector<double> values, Columns& columns) {
  if (stats::is_constant(values)) return;
  const auto range = std::ranges::minmax(values);
  const bool two_values =
      std::ranges::all_of(values, [&](double x) { return x == range.min || x == range.max; });
  const double origin = two_values ? range.min : stats::mean(values);
  const double unit = two_values ? range.max - range.min : stats::standard_deviation(values);
  for (double& value : values) value = (value - origin) / unit;
  columns.push_back(std::move(values));
}

Columns encode(const Sheet& sheet, const Indices& rows, std::size_t most) {
  const Covariates encoding(sheet, rows, rows);
  if (encoding.width() > most) {
    throw InputError(
        fmt::format("{}: {} columns to adjust for, counting each category, but {} samples allow {}",
                    sheet.source, encoding.width(), rows.size(), most),
        "keep fewer, or their principal components");
  }
  const Matrix<double> encoded = encoding.encode(sheet, rows);
  Columns columns;
  for (std::size_t j = 0; j < encoded.cols(); ++j) add_column(encoded.column(j), columns);
  return columns;
}

Matrix<double> as_matrix(const Columns& columns, std::size_t rows) {
  Matrix<double> matrix(columns.size(), rows);
  for (std::size_t j = 0; j < columns.size(); ++j) std::ranges::copy(columns[j], matrix.row(j).begin());
  return matrix.transposed();
}

/// Appends the 0/1 columns to `bits`, and returns the others.
Columns move_bits(const Columns& columns, BitMatrix& bits) {
  Columns binary;
  Columns reals;
  for (const auto& column : columns) (is_binary<double>(column) ? binary : reals).push_back(column);
  if (binary.empty()) return reals;
  const std::size_t first = bits.cols();
  Indices widened = all_indices(first);
  widened.resize(first + binary.size(), absent);
  bits = bits.select(all_indices(bits.rows()), widened);
  for (std::size_t j = 0; j < binary.size(); ++j) {
    for (std::size_t i = 0; i < bits.rows(); ++i) {
      if (binary[j][i] != 0) bits.set(i, first + j);
    }
  }
  return reals;
}

}  // namespace

std::vector<Cohort> Cohort::assemble(const Inputs& inputs, const Options& options, Monitor& monitor) {
  const auto& [mutations, outcomes, burden, covariates, proxies] = inputs;
  std::vector<const Labels*> tables{&mutations, &outcomes};
  if (burden) tables.push_back(&*burden);
  if (covariates) tables.push_back(&*covariates);
  if (proxies) tables.push_back(&*proxies);
  const Join join = join_samples(tables, monitor);

  const auto groups = group_outcomes(outcomes, join, options, monitor);
  const Indices by_name = order_by_name(mutations.features);
  std::vector<Cohort> cohorts;
  for (const auto& group : groups) {
    const Indices& present = group.first;
    const auto rows_of = [&](const Labels& table) {
      return pick(join.rows[std::ranges::find(tables, &table) - tables.begin()], present);
    };
    Cohort& cohort = cohorts.emplace_back();
    cohort.samples_ = std::make_shared<const Names>(pick(join.samples, present));
    cohort.outcome_names_ = pick(outcomes.features, group.second);
    cohort.outcomes_ = outcomes.values.select(rows_of(outcomes), group.second).transposed();
    cohort.prepared_ = cohort.outcomes_;
    for (std::size_t k = 0; k < group.second.size(); ++k)
      cohort.ranks_.push_back(stats::rank(cohort.outcomes_.row(k)));
    cohort.mutations_ = &mutations;
    cohort.rows_ = rows_of(mutations);
    if (burden) cohort.burden_ = pick(burden->values, rows_of(*burden));
    if (covariates) {
      cohort.covariates_ =
          encode(*covariates, rows_of(*covariates), std::min(max_columns, present.size() / 2));
    }
    if (proxies) cohort.proxies_ = encode(*proxies, rows_of(*proxies), max_columns);
    cohort.choose_genes(by_name, options);
    if (cohorts.size() > 1) continue;
    constexpr std::size_t sample_bytes = 80;  // of its name and its proxy genes
    const std::size_t columns = cohort.covariates_.size() + cohort.proxies_.size();
    require_memory(static_cast<double>(groups.size() - 1) *
                       static_cast<double>(present.size() * (sample_bytes + sizeof(double) * columns)),
                   "a cohort for each pattern of missing outcomes", "choose some with --column");
  }
  return cohorts;
}

void Cohort::choose_genes(const Indices& by_name, const Options& options) {
  const BinaryTable& mutations = *mutations_;
  Indices counts(mutations.values.words().cols() * word_bits);
  for (const Index row : rows_) compute::add_bits(mutations.values.row(row), counts);
  std::vector<double> rates;
  for (const Index count : counts) rates.push_back(count / static_cast<double>(rows_.size()));
  const auto most_mutated = [&](std::size_t most, double min_rate) {
    Indices genes = by_name;
    std::erase_if(genes, [&](Index gene) { return rates[gene] < min_rate; });
    return largest(rates, most == 0 ? genes.size() : most, genes);
  };
  common_ = most_mutated(max_gene_proxies + 1, min_proxy_rate);
  common_bits_ = mutations.values.select(rows_, common_);
  genes_ = options.genes.empty() ? most_mutated(options.candidates, options.min_rate)
                                 : named_columns(mutations, options.genes);
  if (genes_.empty()) {
    throw InputError(fmt::format("{}: no gene is mutated in {:g}% of the matched samples", mutations.source,
                                 100 * options.min_rate),
                     "see --min-rate");
  }
}

double Cohort::unit_bytes(const Options& options) const {
  const auto samples = static_cast<double>(rows_.size());
  const auto others = static_cast<double>(covariates_.size() + proxies_.size() + 3);
  const double columns = static_cast<double>(common_.size()) + others;
  double entries = samples * others;
  for (std::size_t i = 0; i < rows_.size(); ++i) entries += compute::count_ones(common_bits_.row(i));
  // The design and the dense copies that it is made from; five folds' equations; a block of residuals.
  const double screening =
      entries * (sizeof(compute::SparseMatrix::Entry) + 2 * sizeof(double)) +
      sizeof(double) * (compute::abreast * columns * columns / 2 + samples * Outcomes::block_size);
  if (options.runs == 0) return screening;
  // Four copies of the weights, and three of a batch's states in about twenty layers.
  const auto hidden = static_cast<double>(options.fit.architecture.hidden);
  const double weights =
      hidden * (12 * hidden + 4 * columns + 8 * static_cast<double>(options.fit.architecture.latent));
  const double states = 20 * hidden * static_cast<double>(std::min(options.fit.batch, rows_.size()));
  return std::max(screening, sizeof(float) * (4 * weights + 3 * states + entries));
}

bool Cohort::has_both_arms(Index gene) const {
  std::array<std::size_t, 2> arms{};
  return std::ranges::any_of(rows_, [&](Index row) {
    ++arms[mutations_->values(row, gene) ? 1 : 0];
    return std::ranges::min(arms) >= min_fitted_arm;
  });
}

Indices Cohort::treatment(Index gene) const {
  Indices treatment(rows_.size());
  for (std::size_t i = 0; i < treatment.size(); ++i)
    treatment[i] = mutations_->values(rows_[i], gene) ? 1 : 0;
  return treatment;
}

BitMatrix Cohort::proxy_genes(Index gene) const {
  Indices others = indices_where(common_.size(), [&](Index j) { return common_[j] != gene; });
  others.resize(std::min(others.size(), max_gene_proxies));
  return common_bits_.select(all_indices(rows_.size()), others);
}

std::vector<double> Cohort::burden_beside(Index gene, const BitMatrix* others) const {
  const bool is_count = std::ranges::all_of(burden_, [](double value) { return value == std::floor(value); });
  const Indices own = treatment(gene);
  std::vector<double> burden = burden_;
  for (std::size_t i = 0; i < burden.size(); ++i) {
    if (is_count) burden[i] -= own[i] + (others != nullptr ? compute::count_ones(others->row(i)) : 0);
    burden[i] = std::log1p(std::max(0.0, burden[i]));
  }
  return burden;
}

Adjustment Cohort::adjustment(Index gene) const {
  const std::size_t count = rows_.size();
  BitMatrix bits = proxy_genes(gene);
  const Columns reals = move_bits(proxies_, bits);
  Columns covariates = covariates_;
  add_column(burden_beside(gene, nullptr), covariates);
  return {std::move(bits), as_matrix(reals, count), as_matrix(covariates, count)};
}

Problem Cohort::problem(Index gene, std::size_t outcome, bool with_burden) const {
  const std::size_t count = rows_.size();
  BitMatrix bits = proxy_genes(gene);
  Columns columns = covariates_;
  columns.append_range(proxies_);
  // The model takes proxies to be independent given the confounder, so the burden must not count them again.
  if (with_burden) add_column(burden_beside(gene, &bits), columns);
  const Columns reals = move_bits(columns, bits);
  const std::span<const double> values = outcomes_.row(outcome);
  return {std::move(bits),
          as_matrix(reals, count).cast<float>(),
          treatment(gene),
          {values.begin(), values.end()}};
}

}  // namespace oncoloom::cevae
