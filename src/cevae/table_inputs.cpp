#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "oncoloom/cevae/inputs.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/sheets.hpp"

namespace oncoloom::cevae {
namespace {

using Columns = std::set<Index>;

Columns matching(const Sheet& table, const Names& patterns) {
  Columns found;
  for (const std::string& pattern : patterns) {
    const std::string_view start = std::string_view(pattern).substr(0, pattern.size() - 1);
    const Indices some = indices_where(table.features.size(), [&](Index j) {
      return pattern.ends_with('*') && table.features[j].starts_with(start);
    });
    found.insert(some.begin(), some.end());
    if (some.empty()) found.insert(table.column(pattern));
  }
  return found;
}

Columns filled_columns(const Sheet& table, Monitor& monitor) {
  const Indices filled = indices_where(table.features.size(), [&](Index j) {
    return !std::ranges::all_of(table.columns[j].text, &std::string::empty);
  });
  monitor.dropped("empty columns of " + table.source,
                  missing_from(table.features, pick(table.features, filled)));
  return {filled.begin(), filled.end()};
}

bool is_yes(const Sheet& table, Index row, Index col) {
  const std::string& text = table.columns[col].text[row];
  const std::string word = lower_case(text);
  const double number = table.columns[col].numbers[row];
  if (number == 1 || word == "true" || word == "yes") return true;
  if (number == 0 || word == "false" || word == "no") return false;
  throw InputError(fmt::format("{}: expected 0 or 1, found \"{}\"", table.locate(row, col), text),
                   fmt::format("--treatment {}=VALUE sets one value against the rest", table.features[col]));
}

/// An empty `value` means that the column is 0/1.
BinaryTable treatment_of(const Sheet& table, Index col, const std::string& value, Monitor& monitor) {
  const Names& text = table.columns[col].text;
  const Indices rows = indices_where(text.size(), [&](Index i) { return !text[i].empty(); });
  const std::string name = table.features[col] + (value.empty() ? "" : "=" + value);
  if (rows.empty()) throw InputError(fmt::format("{}: {} has no value", table.source, table.features[col]));
  BinaryTable treatment{{table.source, pick(table.samples, rows), {name}}, BitMatrix(rows.size(), 1)};
  monitor.dropped("samples without a value of " + table.features[col],
                  missing_from(table.samples, treatment.samples));
  if (!value.empty()) {
    if (const Names levels = table.levels(col, rows); std::ranges::count(levels, value) == 0) {
      throw InputError(fmt::format("{}: {} is never \"{}\"", table.source, table.features[col], value),
                       "its values are " + preview(levels, 8));
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (value.empty() ? is_yes(table, rows[i], col) : text[rows[i]] == value) treatment.values.set(i, 0);
  }
  return treatment;
}

Table<double> numbers_of(const Sheet& sheet) {
  Table<double> table{sheet, Matrix<double>(sheet.samples.size(), sheet.features.size())};
  for (Index j = 0; j < sheet.features.size(); ++j) {
    const auto& [text, numbers] = sheet.columns[j];
    for (Index i = 0; i < text.size(); ++i) {
      if (std::isnan(numbers[i]) && !text[i].empty()) {
        throw InputError(fmt::format("{}: expected a number, found \"{}\"", sheet.locate(i, j), text[i]),
                         "an outcome must be numeric: write numbers plainly, and NA for a missing value");
      }
      table.values(i, j) = numbers[i];
    }
  }
  return table;
}

}  // namespace

Inputs inputs_from_table(const Sheet& table, const Roles& roles, std::optional<Table<double>> outcomes,
                         Monitor& monitor) {
  const NameIndex index(table.features);
  const std::size_t equals =
      index.find(roles.treatment) == absent ? roles.treatment.find('=') : std::string::npos;
  const Index treatment = table.column(roles.treatment.substr(0, equals));
  if (!outcomes) {
    Columns named;
    for (const std::string& name : roles.outcomes) named.insert(table.column(name));
    outcomes = numbers_of(with_columns(table, {named.begin(), named.end()}));
  }
  Names used = roles.outcomes.empty() ? outcomes->features : roles.outcomes;
  for (std::string& name : used) name = outcomes->features[outcomes->column(name)];

  Columns proxies = roles.proxies.empty() ? filled_columns(table, monitor) : matching(table, roles.proxies);
  proxies.erase(treatment);
  for (const Index col : matching(table, roles.ignore)) proxies.erase(col);
  for (const Index col : index.find(used)) {
    if (col == treatment) {
      throw UsageError(table.features[col] + " is both the treatment and an outcome",
                       "choose outcomes with --column");
    }
    proxies.erase(col);
  }

  const std::string value = equals == std::string::npos ? "" : roles.treatment.substr(equals + 1);
  Inputs inputs{treatment_of(table, treatment, value, monitor), std::move(*outcomes)};
  if (proxies.empty()) {
    monitor.warn(table.source + " has no column left to adjust for");
    return inputs;
  }
  inputs.proxies = complete_cases(with_columns(table, {proxies.begin(), proxies.end()}), monitor);
  monitor.note(fmt::format("adjusting for {}; choose others with --proxies or --ignore",
                           preview(inputs.proxies->features, 30)));
  return inputs;
}

}  // namespace oncoloom::cevae
