#include "oncoloom/core/covariates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/core/error.hpp"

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
    const auto count = static_cast<double>(training.size());
    double squares = 0;
    for (const Index row : training) covariate.mean += column.numbers[row];
    covariate.mean /= count;
    for (const Index row : training) squares += std::pow(column.numbers[row] - covariate.mean, 2);
    const double sd = std::sqrt(squares / count);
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
  const auto complete = [&](Index row) {
    return std::ranges::none_of(sheet.columns, [&](const auto& column) { return column.text[row].empty(); });
  };
  const std::size_t count = sheet.samples.size();
  const Indices rows = indices_where(count, complete);
  if (rows.empty()) {
    throw InputError(sheet.source + ": every sample lacks a value in some column",
                     "all columns of this file are used; keep only those you need");
  }
  monitor.dropped(fmt::format("samples with a missing value in {}", sheet.source),
                  pick(sheet.samples, indices_where(count, [&](Index row) { return !complete(row); })));
  Sheet kept = sheet;
  kept.samples = pick(sheet.samples, rows);
  if (!sheet.lines.empty()) kept.lines = pick(sheet.lines, rows);
  for (auto& column : kept.columns) column = {pick(column.text, rows), pick(column.numbers, rows)};
  return kept;
}

}  // namespace oncoloom
