#include "cae/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::cae {

Scaling Scaling::fit(const Matrix<float>& values, const Indices& rows, const Indices& columns) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> lows(values.cols(), infinity);
  std::vector<float> highs(values.cols(), -infinity);
  std::vector<double> sums(values.cols());
  Indices counts(values.cols());
  for (const Index i : rows) {
    const std::span<const float> row = values.row(i);
    for (std::size_t j = 0; j < row.size(); ++j) lows[j] = row[j] < lows[j] ? row[j] : lows[j];
    for (std::size_t j = 0; j < row.size(); ++j) highs[j] = row[j] > highs[j] ? row[j] : highs[j];
    for (std::size_t j = 0; j < row.size(); ++j) sums[j] += std::isnan(row[j]) ? 0 : row[j];
    for (std::size_t j = 0; j < row.size(); ++j) counts[j] += std::isnan(row[j]) ? 0 : 1;
  }
  Scaling scaling;
  for (const Index j : columns) {
    const float low = scaling.lows.emplace_back(counts[j] > 0 ? lows[j] : 0);
    const float span = scaling.spans.emplace_back(counts[j] > 0 ? highs[j] - low : 0);
    if (std::isinf(span)) throw InputError("a feature's values span more than a float can hold");
    scaling.means.push_back(span > 0 ? static_cast<float>((sums[j] / counts[j] - low) / span) : 0);
  }
  return scaling;
}

Matrix<float> Scaling::scaled(Matrix<float> values) const {
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < values.cols(); ++j) values(i, j) = scaled(j, values(i, j));
  }
  return values;
}

Matrix<float> imputed(Matrix<float> values) {
  std::ranges::replace_if(values.flat(), [](float value) { return std::isnan(value); }, 0);
  return values;
}

Profiles::Profiles(const Cohort& cohort, learn::Split rows)
    : split(std::move(rows)),
      scaling(Scaling::fit(cohort.data.values, split.kept, cohort.columns)),
      training(split.kept.size(), cohort.columns.size()),
      held_out(split.held.size(), cohort.columns.size()),
      varying(indices_where(features(), [&](Index j) { return scaling.spans[j] > 0; })) {
  const auto scale = [&](Index row, std::span<float> out) {
    const std::span<const float> values = cohort.data.values.row(row);
    for (std::size_t j = 0; j < out.size(); ++j) out[j] = scaling.scaled(j, values[cohort.columns[j]]);
  };
  parallel_for(training.rows, [&](std::size_t i) {
    Matrix<float> row(1, features());
    scale(split.kept[i], row.flat());
    compute::upload(imputed(std::move(row)).flat(), training.row_range(i, 1));
  });
  parallel_for(held_out.rows(), [&](std::size_t i) { scale(split.held[i], held_out.row(i)); });
}

bool Profiles::has_room(const Options& options) const {
  const std::size_t count = std::max(options.k, options.nodes());
  return count <= varying.size() && count < training.rows;
}

void Profiles::require_room(const Options& options, const std::string& source) const {
  if (has_room(options)) return;
  const std::size_t count = std::max(options.k, options.nodes());
  const std::string flag = count == options.k ? "-k" : "--per-run";
  if (varying.size() < count) {
    throw InputError(fmt::format("{}: {} is {}, but only {} features vary over the {} training samples",
                                 source, flag, count, varying.size(), training.rows));
  }
  throw InputError(
      fmt::format("{}: {} is {}, but there are only {} training samples", source, flag, count, training.rows),
      "any panel as large as the training set rebuilds it exactly; choose a smaller " + flag);
}

void Profiles::report(const Cohort& cohort, Monitor& monitor) const {
  monitor.dropped(
      "constant features of " + cohort.data.source,
      pick(cohort.features, indices_where(features(), [&](Index j) { return scaling.spans[j] == 0; })));
  monitor.note(fmt::format("{} samples train and {} are held out", split.kept.size(), split.held.size()));
}

}  // namespace oncoloom::cae
