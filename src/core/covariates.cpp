#include "oncoloom/core/covariates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/numbering.hpp"

namespace oncoloom {
namespace {

[[noreturn]] void reject_text(const Sheet& sheet, Index row, Index col) {
  throw InputError(
      fmt::format("{}: expected a number, found \"{}\"", sheet.locate(row, col),
                  sheet.columns[col].text[row]),
      "most of this covariate is numeric; write NA for a missing value, or spell categories with letters");
}

}  // namespace

Covariates::Covariates(const Sheet& sheet, std::span<const Index> rows, std::span<const Index> training) {
  for (const Index col : order_by_name(sheet.features)) {
    const Sheet::Column& column = sheet.columns[col];
    Covariate& covariate = covariates_.emplace_back(Covariate{.name = sheet.features[col]});
    const auto is_text = [&](Index row) { return std::isnan(column.numbers[row]); };
    const auto texts = static_cast<std::size_t>(std::ranges::count_if(rows, is_text));
    if (2 * texts > rows.size()) {
      covariate.levels = sheet.levels(col, rows);
      if (covariate.levels.size() > std::min(max_levels, rows.size() / 2)) {
        throw InputError(fmt::format("{}: {} categories among {} samples: {}", sheet.locate(rows[0], col),
                                     covariate.levels.size(), rows.size(), preview(covariate.levels)),
                         fmt::format("a covariate may have {} categories, with two samples each on average; "
                                     "remove columns of ids, and write numbers plainly",
                                     max_levels));
      }
      continue;
    }
    if (texts > 0) reject_text(sheet, *std::ranges::find_if(rows, is_text), col);
    // In units of a power of two, which lose no digit, the squares of 1e300 and 1e-300 stay in range.
    std::vector<double> values = pick(column.numbers, training);
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    const double unit = std::ldexp(1.0, std::clamp(std::ilogb(largest), -1000, 1000));
    const auto count = static_cast<double>(training.size());
    double mean = 0;
    double squares = 0;
    for (double& value : values) mean += value /= unit;
    mean /= count;
    for (const double value : values) squares += (value - mean) * (value - mean);
    covariate.mean = mean * unit;
    const double sd = std::sqrt(squares / count) * unit;
    if (sd > 1e-12 * std::abs(covariate.mean)) covariate.sd = sd;
  }
}

Covariates::Covariates(const Archive& model) {
  const Names& stored = model.list("covariates");
  const auto& scaling = model.array<double>("covariate_scaling", stored.size(), 2);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    covariates_.push_back({stored[i], model.list("levels." + stored[i]), scaling(i, 0), scaling(i, 1)});
  }
}

void Covariates::store(Archive& model) const {
  Matrix<double> scaling(covariates_.size(), 2);
  for (std::size_t i = 0; i < covariates_.size(); ++i) {
    model.lists["levels." + covariates_[i].name] = covariates_[i].levels;
    scaling(i, 0) = covariates_[i].mean;
    scaling(i, 1) = covariates_[i].sd;
  }
  model.lists["covariates"] = names();
  model.arrays["covariate_scaling"] = std::move(scaling);
}

Names Covariates::names() const {
  Names all;
  for (const auto& covariate : covariates_) all.push_back(covariate.name);
  return all;
}

std::vector<bool> Covariates::indicators() const {
  std::vector<bool> flags;
  for (const auto& covariate : covariates_) {
    flags.insert(flags.end(), std::max<std::size_t>(1, covariate.levels.size()), !covariate.levels.empty());
  }
  return flags;
}

Matrix<double> Covariates::encode(const Sheet& sheet, std::span<const Index> rows) const {
  Matrix<double> encoded(rows.size(), width());
  std::size_t first = 0;
  for (const auto& covariate : covariates_) {
    const Index col = sheet.column(covariate.name);
    const Sheet::Column& column = sheet.columns[col];
    const NameIndex levels(covariate.levels);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Index row = rows[i];
      if (column.text[row].empty()) throw InputError(sheet.locate(row, col) + ": the value is missing");
      if (covariate.levels.empty()) {
        if (std::isnan(column.numbers[row])) reject_text(sheet, row, col);
        encoded(i, first) = (column.numbers[row] - covariate.mean) / covariate.sd;
      } else if (const Index level = levels.find(column.text[row]); level != absent) {
        encoded(i, first + level) = 1;
      } else {
        throw InputError(
            fmt::format("{}: the model never saw \"{}\"", sheet.locate(row, col), column.text[row]),
            fmt::format("it knows {}", preview(covariate.levels, 12)));
      }
    }
    first += std::max<std::size_t>(1, covariate.levels.size());
  }
  return encoded;
}

Sheet complete_cases(const Sheet& sheet, Monitor& monitor) {
  Indices rows = all_indices(sheet.samples.size());
  for (const auto& column : sheet.columns)
    std::erase_if(rows, [&](Index row) { return column.text[row].empty(); });
  if (rows.empty()) {
    throw InputError(sheet.source + ": every sample lacks a value in some column",
                     "all columns of this file are used; keep only those you need");
  }
  monitor.dropped(fmt::format("samples with a missing value in {}", sheet.source),
                  pick(sheet.samples, other_indices(sheet.samples.size(), rows)));
  Sheet kept{{sheet.source, pick(sheet.samples, rows), sheet.features}, sheet.id_title, {}, {}, sheet.fields};
  if (!sheet.lines.empty()) kept.lines = pick(sheet.lines, rows);
  for (const auto& column : sheet.columns)
    kept.columns.push_back({pick(column.text, rows), pick(column.numbers, rows)});
  return kept;
}

}  // namespace oncoloom
