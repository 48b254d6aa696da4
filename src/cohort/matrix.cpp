#include "oncoloom/cohort/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

void keep_rows(Table<double>& table, Indices rows) {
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

/// statistic(the present values, in the order of the sample ids) for each feature.
template <class Statistic>
std::vector<double> by_feature(const Table<double>& table, Statistic statistic) {
  const Indices rows = order_by_name(table.samples);
  std::vector<double> results;
  for (std::size_t j = 0; j < table.features.size(); ++j) {
    results.push_back(statistic(present(pick(table.values.column(j), rows))));
  }
  return results;
}

/// Sets each value to change(value, feature).
template <class Change>
void update(Table<double>& table, Change change) {
  for (std::size_t i = 0; i < table.samples.size(); ++i) {
    for (std::size_t j = 0; j < table.features.size(); ++j) {
      table.values(i, j) = change(table.values(i, j), j);
    }
  }
}

void to_counts_per_million(Table<double>& table) {
  require_not_negative(table, "counts per million need counts");
  for (std::size_t i = 0; i < table.samples.size(); ++i) {
    const std::span<double> row = table.values.row(i);
    const std::vector<double> counts = present({row.begin(), row.end()});
    const double total = std::reduce(counts.begin(), counts.end());
    if (total == 0) {
      throw InputError(fmt::format("{}: the sample {} has no counts", table.source, table.samples[i]));
    }
    for (double& value : row) value = value * 1e6 / total;
  }
}

void keep_most_variable(Table<double>& table, std::size_t most, Monitor& monitor) {
  const std::vector<double> sd =
      by_feature(table, [](const auto& values) { return std::fmax(0.0, stats::standard_deviation(values)); });
  keep_columns(table, largest(sd, most, order_by_name(table.features)),
               fmt::format("outside the {} most variable", most), monitor);
}

void impute(Table<double>& table, Impute how, Monitor& monitor) {
  const std::vector<double> fills = by_feature(table, [how](const auto& values) {
    return how == Impute::zero ? 0 : how == Impute::mean ? stats::mean(values) : stats::quantile(values, 0.5);
  });
  std::size_t filled = 0;
  update(table, [&](double value, std::size_t j) {
    filled += std::isnan(value) && !std::isnan(fills[j]) ? 1 : 0;
    return std::isnan(value) ? fills[j] : value;
  });
  monitor.note(fmt::format("imputed {} missing values", filled));
  keep_columns(table, indices_where(fills.size(), [&](Index j) { return !std::isnan(fills[j]); }),
               "with no value to impute from", monitor);
}

void to_z_scores(Table<double>& table) {
  const std::vector<double> means = by_feature(table, stats::mean);
  const std::vector<double> sds = by_feature(table, stats::standard_deviation);
  update(table, [&](double value, std::size_t j) {
    return sds[j] > 1e-12 * std::abs(means[j]) ? (value - means[j]) / sds[j] : 0 * value;
  });
}

}  // namespace

std::vector<double> present(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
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

void keep_features(Table<double>& table, const Names& names, Monitor& monitor) {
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
  keep_columns(table, indices_where(firsts.size(), [&](Index j) { return wanted[firsts[j]]; }), "", monitor);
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
  if (!options.features.empty()) keep_features(table, options.features, monitor);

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
    keep_where(stats::mean, *options.min_mean, fmt::format("with a mean below {}", *options.min_mean));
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

Table<double> gather(std::size_t count, const std::function<Table<double>(std::size_t)>& read) {
  std::map<std::string, Index> places;  // of the features, in the order first seen
  Names samples;
  Names sources;
  std::vector<std::vector<double>> rows;
  for (std::size_t i = 0; i < count; ++i) {
    const Table<double> one = read(i);
    if (const auto twin = std::ranges::find(samples, one.samples[0]); twin != samples.end()) {
      throw InputError(fmt::format("{} and {} are both the sample \"{}\"", sources[twin - samples.begin()],
                                   one.source, *twin),
                       "leave one out, or name the samples with --names");
    }
    samples.push_back(one.samples[0]);
    sources.push_back(one.source);
    std::vector<double>& row = rows.emplace_back();
    for (std::size_t j = 0; j < one.features.size(); ++j) {
      const Index place = places.emplace(one.features[j], places.size()).first->second;
      row.resize(places.size(), not_available);
      row[place] = one.values(0, j);
    }
  }
  const Indices order = order_by_name(samples);
  Table<double> table{{"the gathered files", pick(samples, order)}, Matrix<double>(count, places.size())};
  Indices columns;
  for (const auto& [name, place] : places) {
    table.features.push_back(name);
    columns.push_back(place);
  }
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> row = std::move(rows[order[i]]);
    row.resize(places.size(), not_available);
    std::ranges::copy(pick(row, columns), table.values.row(i).begin());
  }
  return table;
}

}  // namespace oncoloom::cohort
