#include "oncoloom/cohort/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "oncoloom/cohort/feature_table.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/stats/centring.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

/// Calls work(row) on all threads.
template <class Work>
void for_each_row(const Table<double>& table, Work work) {
  parallel_blocks(table.samples.size(), 1 + 100000 / table.features.size(),
                  [&](std::size_t first, std::size_t count) {
                    for (std::size_t i = first; i < first + count; ++i) work(i);
                  });
}

void keep_rows(Table<double>& table, Indices rows) {
  if (rows.size() == table.samples.size()) return;
  std::ranges::sort(rows);
  table.values = table.values.select_rows(rows);
  table.samples = pick(table.samples, rows);
}

/// `why` completes "dropped 3 features ...".
void keep_columns(Table<double>& table, Indices columns, const std::string& why, Monitor& monitor) {
  if (columns.empty()) {
    throw InputError(fmt::format("{}: nothing is left after dropping the features {}", table.source, why));
  }
  if (columns.size() == table.features.size()) return;
  std::ranges::sort(columns);
  Names kept = pick(table.features, columns);
  if (!why.empty()) monitor.dropped("features " + why, missing_from(table.features, kept));
  table.values = table.values.select(all_indices(table.samples.size()), columns);
  table.features = std::move(kept);
}

/// statistic(the present values, in the order of the sample ids) for each feature. It may change them.
template <class Statistic>
auto by_feature(const Table<double>& table, Statistic statistic) {
  std::vector<std::invoke_result_t<Statistic, std::span<double>>> results(table.features.size());
  for_each_column(table.values, order_by_name(table.samples),
                  [&](Index j, std::span<double> values) { results[j] = statistic(keep_present(values)); });
  return results;
}

/// Sets each value to change(value, feature).
template <class Change>
void update(Table<double>& table, Change change) {
  for_each_row(table, [&](std::size_t i) {
    const std::span<double> row = table.values.row(i);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = change(row[j], j);
  });
}

double mean_of(std::span<double> values) { return stats::centre(values).mean; }

void to_counts_per_million(Table<double>& table) {
  require_not_negative(table, "counts per million need counts");
  for_each_row(table, [&](std::size_t i) {
    const std::span<double> row = table.values.row(i);
    const double total = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(),
                                               [](double value) { return std::isnan(value) ? 0 : value; });
    if (total == 0 || std::isinf(total * 1e6)) {
      throw InputError(fmt::format("{}: the sample {} has {}", table.source, table.samples[i],
                                   total == 0 ? "no counts" : "values too large to be counts"));
    }
    for (double& value : row) value = value * 1e6 / total;
  });
}

void keep_most_variable(Table<double>& table, std::size_t most, Monitor& monitor) {
  const std::vector<double> sd =
      by_feature(table, [](std::span<double> values) { return std::fmax(0.0, stats::centre(values).sd); });
  keep_columns(table, largest(sd, most, order_by_name(table.features)),
               fmt::format("outside the {} most variable", most), monitor);
}

void impute(Table<double>& table, Impute how, Monitor& monitor) {
  std::atomic<std::size_t> filled = 0;
  const std::vector<double> fills = by_feature(table, [&](std::span<double> values) {
    const std::size_t missing = table.samples.size() - values.size();
    const double fill = missing == 0 || how == Impute::zero ? 0
                        : how == Impute::mean ? mean_of(values)
                                              : stats::quantile({values.begin(), values.end()}, 0.5);
    if (!std::isnan(fill)) filled += missing;
    return fill;
  });
  update(table, [&](double value, std::size_t j) { return std::isnan(value) ? fills[j] : value; });
  monitor.note(fmt::format("imputed {} missing values", filled.load()));
  keep_columns(table, indices_where(fills.size(), [&](Index j) { return !std::isnan(fills[j]); }),
               "with no value to impute from", monitor);
}

void to_z_scores(Table<double>& table) {
  const std::vector<ZScore> scores =
      by_feature(table, [](std::span<double> values) { return ZScore(values); });
  update(table, [&](double value, std::size_t j) { return scores[j](value); });
}

}  // namespace

ZScore::ZScore(std::span<double> values) {
  const stats::Centring centring = stats::centre(values);
  mean_ = centring.mean;
  if (centring.sd > 1e-12 * std::abs(mean_)) sd_ = centring.sd;
}

void rename(Names& names, const NameMap& map, Monitor& monitor) {
  NameMap unversioned;  // empty where the versions disagree
  for (const auto& [old_name, new_name] : map) {
    std::string& entry = unversioned.emplace(without_version(old_name), new_name).first->second;
    if (entry != new_name) entry.clear();
  }
  Names unknown;
  for (std::string& name : names) {
    const auto exact = map.find(name);
    const auto loose = unversioned.find(without_version(name));
    if (exact != map.end()) {
      name = exact->second;
    } else if (loose != unversioned.end() && !loose->second.empty()) {
      name = loose->second;
    } else {
      unknown.push_back(name);
    }
  }
  const std::string counts =
      fmt::format("the map has {} of {} names", names.size() - unknown.size(), names.size());
  monitor.log(
      unknown.size() == names.size() ? Monitor::Level::warning : Monitor::Level::note,
      unknown.empty() ? counts : fmt::format("{}; these stay as they are: {}", counts, preview(unknown)));
}

Indices find_features(const Labels& table, const Names& names, Monitor& monitor) {
  const Indices columns = match_features(table.features, names);
  const Names lacking = unmatched(names, columns);
  if (lacking.size() == names.size()) {
    throw InputError(fmt::format("{} has none of the features asked for: {}", table.source, preview(names)),
                     fmt::format("it has {}", preview(table.features)));
  }
  monitor.dropped(fmt::format("features asked for that {} lacks", table.source), lacking);
  const Indices firsts = NameIndex(table.features).find(table.features);
  std::vector<bool> wanted(firsts.size());
  for (const Index j : columns) {
    if (j != absent) wanted[j] = true;
  }
  return indices_where(firsts.size(), [&](Index j) { return wanted[firsts[j]]; });
}

Table<double> transform(Table<double> table, const MatrixOptions& options, Monitor& monitor) {
  if (!options.samples.empty()) {
    const Labels wanted{"the list", options.samples};
    keep_rows(table, join_samples({&table, &wanted}, monitor).rows[0]);
  }
  if (options.tumours) keep_rows(table, one_tumour_per_patient(table, monitor));
  if (!options.rename.empty()) rename(table.features, options.rename, monitor);
  if (options.merge_repeats || !options.rename.empty()) {
    merge_repeats(table, monitor);
  } else {
    sort_repeats(table, monitor);
  }
  if (options.normalise == Normalise::cpm) to_counts_per_million(table);
  if (!options.features.empty())
    keep_columns(table, find_features(table, options.features, monitor), "", monitor);

  const auto keep_where = [&](auto statistic, double least, const std::string& why) {
    const std::vector<double> values = by_feature(table, statistic);
    keep_columns(table, indices_where(values.size(), [&](Index j) { return values[j] >= least; }), why,
                 monitor);
  };
  if (options.max_missing < 1) {
    keep_where([](const auto& values) { return static_cast<double>(values.size()); },
               (1 - options.max_missing) * static_cast<double>(table.samples.size()) - 1e-9,
               "with too many missing values");
  }
  if (options.min_mean) {
    keep_where(mean_of, *options.min_mean, fmt::format("with a mean below {}", *options.min_mean));
  }
  if (options.log) {
    require_not_negative(table, "negative values suggest that the matrix is logged already");
    update(table, [](double value, std::size_t) { return std::log2(value + 1); });
  }
  if (options.top_variance > 0) keep_most_variable(table, options.top_variance, monitor);
  if (options.impute != Impute::none) impute(table, options.impute, monitor);
  if (options.normalise == Normalise::z_score) to_z_scores(table);
  return table;
}

}  // namespace oncoloom::cohort
