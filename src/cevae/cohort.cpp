#include "cevae/cohort.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

constexpr std::size_t max_proxies = 200;
constexpr std::size_t min_samples = 20;

Indices named_columns(const Labels& table, const Names& names) {
  Indices columns;
  for (const auto& name : distinct(names)) columns.push_back(table.column(name));
  return columns;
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
    if (present.size() < min_samples ||
        std::ranges::all_of(present, [&](Index i) { return values[i] == values[present[0]]; })) {
      unusable.push_back(name);
      continue;
    }
    monitor.dropped(fmt::format("samples without a value of {}", name),
                    missing_from(join.samples, pick(join.samples, present)));
    groups[present].push_back(col);
  }
  const std::string fault = fmt::format("constant, or known for fewer than {} matched samples", min_samples);
  if (groups.empty() || (!unusable.empty() && !options.columns.empty())) {
    throw InputError(fmt::format("{}: the outcome {} is {}", outcomes.source, preview(unusable), fault));
  }
  monitor.dropped("outcomes that are " + fault, unusable);
  return groups;
}

}  // namespace

std::vector<Cohort> Cohort::assemble(const BinaryTable& mutations, const Table<double>& outcomes,
                                     const Sheet* covariates, const Options& options, Monitor& monitor) {
  std::vector<const Labels*> tables{&mutations, &outcomes};
  const Sheet sheet = covariates != nullptr ? complete_cases(*covariates, monitor) : Sheet();
  if (covariates != nullptr) tables.push_back(&sheet);
  const Join join = join_samples(tables, monitor);

  std::vector<Cohort> cohorts;
  for (const auto& [present, columns] : group_outcomes(outcomes, join, options, monitor)) {
    Cohort& cohort = cohorts.emplace_back();
    cohort.outcome_names_ = pick(outcomes.features, columns);
    cohort.outcomes_ = outcomes.values.select(pick(join.rows[1], present), columns).transposed();
    cohort.mutations_ = mutations.values.select_rows(pick(join.rows[0], present));
    if (covariates != nullptr) {
      const Indices rows = pick(join.rows[2], present);
      const Covariates encoding(sheet, rows, rows);
      cohort.covariates_ = encoding.encode(sheet, rows);
      cohort.indicators_ = encoding.indicators();
    }
    cohort.choose_genes(mutations, options);
  }
  return cohorts;
}

void Cohort::choose_genes(const BinaryTable& mutations, const Options& options) {
  const Indices counts = mutations_.column_counts();
  common_ = order_by_name(mutations.features);
  std::erase_if(common_, [&](Index gene) { return std::size_t{100} * counts[gene] < mutations_.rows(); });
  std::ranges::stable_sort(common_, std::greater(), [&](Index gene) { return counts[gene]; });
  if (!options.genes.empty()) {
    genes_ = named_columns(mutations, options.genes);
    return;
  }
  if (common_.empty()) {
    throw InputError(mutations.source + ": no gene is mutated in 1% of the matched samples");
  }
  genes_ = common_;
  genes_.resize(std::min(genes_.size(), options.candidates));
}

Indices Cohort::treatment(Index gene) const {
  Indices treatment(mutations_.rows());
  for (std::size_t i = 0; i < treatment.size(); ++i) treatment[i] = mutations_(i, gene) ? 1 : 0;
  return treatment;
}

Adjustment Cohort::adjustment(Index gene) const {
  const std::size_t count = mutations_.rows();
  Indices proxies = common_;
  std::erase(proxies, gene);
  proxies.resize(std::min(proxies.size(), max_proxies));

  std::vector<double> burden(count);
  for (std::size_t i = 0; i < count; ++i) {
    burden[i] = std::log1p(compute::count_ones(mutations_.row(i)) - (mutations_(i, gene) ? 1 : 0));
  }
  const double mean = stats::mean(burden);
  const double sd = stats::standard_deviation(burden);
  Adjustment adjustment{mutations_.select(all_indices(count), proxies),
                        Matrix<double>(count, 1 + indicators_.size())};
  for (std::size_t i = 0; i < count; ++i) {
    adjustment.covariates(i, 0) = sd > 1e-9 ? (burden[i] - mean) / sd : 0;
    for (std::size_t j = 0; j < indicators_.size(); ++j) adjustment.covariates(i, 1 + j) = covariates_(i, j);
  }
  return adjustment;
}

Problem Cohort::problem(Index gene, std::size_t outcome, bool with_burden) const {
  const auto [proxies, covariates] = adjustment(gene);
  const Indices rows = all_indices(proxies.rows());
  // A Gaussian fitted to a constant has no floor to its loss, so constants are left out.
  Indices reals;
  Indices indicators;
  for (Index j = with_burden ? 0 : 1; j < covariates.cols(); ++j) {
    if (stats::standard_deviation(covariates.column(j)) < 1e-9) continue;
    (j > 0 && indicators_[j - 1] ? indicators : reals).push_back(j);
  }
  Indices columns = all_indices(proxies.cols());
  columns.resize(columns.size() + indicators.size(), absent);
  Problem problem{proxies.select(rows, columns), covariates.select(rows, reals).cast<float>(),
                  treatment(gene)};
  const double mean = stats::mean(outcomes_.row(outcome));  // taken out while there are digits to spare
  for (const Index i : rows) {
    problem.outcome.push_back(static_cast<float>(outcomes_(outcome, i) - mean));
    for (std::size_t j = 0; j < indicators.size(); ++j) {
      if (covariates(i, indicators[j]) != 0) problem.binary.set(i, proxies.cols() + j);
    }
  }
  return problem;
}

}  // namespace oncoloom::cevae
