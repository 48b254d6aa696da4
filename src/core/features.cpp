#include "oncoloom/core/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/numbering.hpp"

namespace oncoloom {
namespace {

/// For each name that has several columns, those columns.
std::map<Index, Indices> repeats_of(const Labels& table) {
  const Indices firsts = NameIndex(table.features).find(table.features);
  std::map<Index, Indices> repeats;
  for (Index j = 0; j < firsts.size(); ++j) {
    if (firsts[j] != j) repeats.try_emplace(firsts[j], Indices{firsts[j]}).first->second.push_back(j);
  }
  return repeats;
}

template <class Values>
void keep_first_columns(Values& table, Monitor& monitor) {
  const Indices firsts = NameIndex(table.features).find(table.features);
  const Indices kept = indices_where(firsts.size(), [&](Index j) { return firsts[j] == j; });
  const Indices repeats = indices_where(firsts.size(), [&](Index j) { return firsts[j] != j; });
  monitor.dropped(fmt::format("repeats of features of {}", table.source), pick(table.features, repeats));
  table.values = table.values.select(all_indices(table.samples.size()), kept);
  table.features = pick(table.features, kept);
}

/// The sum of absolute values. Equal sums are settled by the values, with the missing as lowest.
template <class T>
std::pair<double, std::vector<T>> merit(std::vector<T> column) {
  double sum = 0;
  for (T& value : column) {
    sum += std::isnan(value) ? 0 : std::abs(value);
    if (std::isnan(value)) value = std::numeric_limits<T>::lowest();
  }
  return {sum, std::move(column)};
}

/// Calls change(columns) for each repeated name, with the samples in id order, and stores the result.
template <class T, class Change>
bool change_repeats(Table<T>& table, Change change) {
  const auto repeats = repeats_of(table);
  const Indices rows = order_by_name(table.samples);
  for (const auto& [first, columns] : repeats) {
    std::vector<std::vector<T>> values;
    for (const Index j : columns) values.push_back(pick(table.values.column(j), rows));
    change(values);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      for (std::size_t i = 0; i < rows.size(); ++i) table.values(rows[i], columns[k]) = values[k][i];
    }
  }
  return !repeats.empty();
}

template <class T>
std::vector<T> merged(std::vector<std::vector<T>> columns) {
  if (std::ranges::all_of(columns, [](const auto& column) { return is_binary<T>(column); })) {
    std::vector<T> any = columns[0];
    for (const auto& column : columns) {
      std::ranges::transform(any, column, any.begin(), [](T a, T b) { return std::fmax(a, b); });
    }
    return any;
  }
  return *std::ranges::max_element(columns, {}, merit<T>);
}

}  // namespace

std::string without_version(std::string_view id) {
  const std::size_t dot = id.find('.');
  if (!id.starts_with("ENS") || dot == std::string_view::npos) return std::string(id);
  const std::size_t end = std::min(id.size(), id.find_first_not_of("0123456789", dot + 1));
  return fmt::format("{}{}", id.substr(0, dot), id.substr(end));
}

Indices match_features(const Names& have, const Names& wanted) {
  Indices positions = NameIndex(have).find(wanted);
  if (!std::ranges::contains(positions, absent)) return positions;

  // Among the names still unmatched: for each loose spelling, those on either side that have it.
  std::vector<bool> taken(have.size());
  std::unordered_map<std::string, std::pair<Indices, Indices>> loose;
  for (Index i = 0; i < wanted.size(); ++i) {
    if (positions[i] != absent) {
      taken[positions[i]] = true;
    } else {
      loose[syntactic_name(without_version(wanted[i]))].first.push_back(i);
    }
  }
  for (Index j = 0; j < have.size(); ++j) {
    if (const auto found = loose.find(syntactic_name(without_version(have[j])));
        !taken[j] && found != loose.end()) {
      found->second.second.push_back(j);
    }
  }
  for (const auto& [spelling, sides] : loose) {
    if (sides.first.size() == 1 && sides.second.size() == 1) positions[sides.first[0]] = sides.second[0];
  }
  return positions;
}

Names unmatched(const Names& wanted, const Indices& positions) {
  return pick(wanted, indices_where(wanted.size(), [&](Index i) { return positions[i] == absent; }));
}

template <class T>
void merge_repeats(Table<T>& table, Monitor& monitor) {
  if (change_repeats(table, [](auto& columns) { columns[0] = merged(columns); })) {
    keep_first_columns(table, monitor);
  }
}
template void merge_repeats(Table<float>&, Monitor&);
template void merge_repeats(Table<double>&, Monitor&);

void merge_repeats(BinaryTable& table, Monitor& monitor) {
  const auto repeats = repeats_of(table);
  if (repeats.empty()) return;
  for (const auto& [first, columns] : repeats) {
    for (std::size_t i = 0; i < table.samples.size(); ++i) {
      if (std::ranges::any_of(columns, [&](Index j) { return table.values(i, j); })) {
        table.values.set(i, first);
      }
    }
  }
  keep_first_columns(table, monitor);
}

void sort_repeats(Table<double>& table, Monitor& monitor) {
  if (change_repeats(table,
                     [](auto& columns) { std::ranges::sort(columns, std::greater(), merit<double>); })) {
    monitor.note(
        fmt::format("{}: some features share a name; all are kept, and --merge-repeats leaves one of each",
                    table.source));
  }
}

void require_values(const Table<double>& table, bool (*accepts)(double), std::string_view expected,
                    const std::string& hint) {
  const auto all = table.values.flat();
  const auto refused =
      std::ranges::find_if(all, [&](double value) { return !std::isnan(value) && !accepts(value); });
  if (refused == all.end()) return;
  const auto at = static_cast<std::size_t>(refused - all.begin());
  throw InputError(fmt::format("{}: feature {}, sample {}: expected {}, found {}", table.source,
                               table.features[at % table.features.size()],
                               table.samples[at / table.features.size()], expected, *refused),
                   hint);
}

void require_not_negative(const Table<double>& table, const std::string& hint) {
  require_values(table, [](double value) { return value >= 0; }, "zero or more", hint);
}

SetMembers match_sets(const Names& features, const std::vector<GeneSet>& sets, const std::string& where,
                      Monitor& monitor) {
  Numbering genes;
  std::vector<Indices> numbers(sets.size());
  for (std::size_t s = 0; s < sets.size(); ++s) {
    numbers[s].reserve(sets[s].genes.size());
    for (const std::string& gene : sets[s].genes) numbers[s].push_back(genes.add(gene));
  }
  const Indices order = order_by_name(genes.names());
  const Indices places = places_in(order);
  const Names wanted = pick(genes.names(), order);
  const Indices columns = match_features(features, wanted);
  SetMembers members;
  Names empty;
  for (std::size_t s = 0; s < sets.size(); ++s) {
    const GeneSet& set = sets[s];
    Indices own = pick(places, numbers[s]);
    if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    own = pick(columns, own);
    std::erase(own, absent);
    monitor.detail(
        fmt::format("{}: {} of {} genes are in {}", set.name, own.size(), set.genes.size(), where));
    (own.empty() ? empty : members.names).push_back(set.name);
    if (!own.empty()) members.positions.push_back(std::move(own));
  }
  if (members.names.empty()) {
    throw InputError(fmt::format("{} has none of the sets' genes: it has {}; they have {}", where,
                                 preview(features), preview(wanted)));
  }
  monitor.dropped(fmt::format("genes of the sets that {} lacks", where), unmatched(wanted, columns));
  monitor.dropped(fmt::format("sets with no gene in {}", where), empty);
  return members;
}

template <class T>
Table<T> as_numbers(const BinaryTable& table) {
  Table<T> numbers{table, Matrix<T>(table.samples.size(), table.features.size())};
  for (std::size_t i = 0; i < table.samples.size(); ++i) {
    for_each_one(table.values.row(i), [&](Index j) { numbers.values(i, j) = 1; });
  }
  return numbers;
}
template Table<float> as_numbers(const BinaryTable&);
template Table<double> as_numbers(const BinaryTable&);

}  // namespace oncoloom
