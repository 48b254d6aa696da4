#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "oncoloom/cohort/matrix.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::cohort {
namespace {

void require_distinct(const Names& samples, const Names& sources) {
  const Indices firsts = NameIndex(samples).find(samples);
  for (Index i = 0; i < firsts.size(); ++i) {
    if (firsts[i] == i) continue;
    throw InputError(
        fmt::format("{} and {} are both the sample \"{}\"", sources[firsts[i]], sources[i], samples[i]),
        "leave one out, or name the samples with --names");
  }
}

}  // namespace

Table<double> gather(const Names& samples, const Names& sources,
                     const std::function<Table<double>(std::size_t, const Names&)>& read, Monitor& monitor) {
  require_distinct(samples, sources);
  const Indices order = order_by_name(samples);
  const Indices rows = places_in(order);
  // Files from one pipeline list the same features, so the first gives the matrix its shape.
  Table<double> first = read(0, {});
  merge_repeats(first, monitor);
  const Indices columns = order_by_name(first.features);
  Table<double> table{{"the gathered files", pick(samples, order), pick(first.features, columns)},
                      Matrix<double>(samples.size(), columns.size())};
  std::mutex mutex;
  Numbering features;
  for (const std::string& name : table.features) features.add(name);
  std::vector<std::vector<std::pair<Index, double>>> further(samples.size());  // values of other features
  parallel_for(samples.size(), [&](std::size_t i) {
    monitor.progress("gathering", static_cast<double>(i) / static_cast<double>(samples.size()));
    Table<double> one = i == 0 ? first : read(i, first.features);
    const bool is_alike = one.features.empty();
    if (!is_alike) merge_repeats(one, monitor);
    const std::span<double> row = table.values.row(rows[i]);
    if (is_alike || one.features == first.features) {
      std::ranges::transform(columns, row.begin(), [&](Index j) { return one.values(0, j); });
      return;
    }
    std::ranges::fill(row, not_available);
    const std::scoped_lock lock(mutex);
    for (std::size_t j = 0; j < one.features.size(); ++j) {
      const Index column = features.add(one.features[j]);
      (column < row.size() ? row[column] : further[rows[i]].emplace_back(column, 0).second) =
          one.values(0, j);
    }
  });
  if (features.size() == columns.size()) return table;

  const Indices places = places_in(order_by_name(features.names()));
  Table<double> wider{{table.source, table.samples, distinct(features.names())},
                      Matrix<double>(samples.size(), features.size())};
  std::ranges::fill(wider.values.flat(), not_available);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t j = 0; j < columns.size(); ++j) wider.values(i, places[j]) = table.values(i, j);
    for (const auto& [column, value] : further[i]) wider.values(i, places[column]) = value;
  }
  return wider;
}

}  // namespace oncoloom::cohort
