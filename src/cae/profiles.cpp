#include "cae/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::cae {
namespace {

/// A scaled value beyond this would overflow the sums of squares.
constexpr float unscorable = 1e12F;

}  // namespace

Scaling Scaling::fit(const Matrix<float>& values, const Indices& rows, const Indices& columns) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> lows(values.cols(), infinity);
  std::vector<float> highs(values.cols(), -infinity);
  std::vector<double> sums(values.cols());
  Indices counts(values.cols());
  parallel_blocks(values.cols(), 1024, [&](std::size_t first, std::size_t count) {
    const std::size_t last = first + count;
    for (const Index i : rows) {
      const std::span<const float> row = values.row(i);
      for (std::size_t j = first; j < last; ++j) lows[j] = row[j] < lows[j] ? row[j] : lows[j];
      for (std::size_t j = first; j < last; ++j) highs[j] = row[j] > highs[j] ? row[j] : highs[j];
      for (std::size_t j = first; j < last; ++j) sums[j] += std::isnan(row[j]) ? 0 : row[j];
      for (std::size_t j = first; j < last; ++j) counts[j] += std::isnan(row[j]) ? 0 : 1;
    }
  });
  Scaling scaling;
  for (const Index j : columns) {
    const float low = scaling.lows.emplace_back(counts[j] > 0 ? lows[j] : 0);
    const float span = scaling.spans.emplace_back(counts[j] > 0 ? highs[j] - low : 0);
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
  for (float& value : values.flat()) value = std::isnan(value) ? 0 : value;
  return values;
}

Profiles::Profiles(const Cohort& cohort, learn::Split rows)
    : split(std::move(rows)),
      scaling(Scaling::fit(cohort.data.values, split.kept, cohort.columns)),
      training(split.kept.size(), cohort.columns.size()),
      held_out(split.held.size(), cohort.columns.size()),
      varying(scaling.varying()) {
  for (const Index j : varying) {
    if (std::isfinite(scaling.spans[j])) continue;
    throw InputError(
        fmt::format("{}: the values of {} span more than 3e38", cohort.data.source, cohort.features[j]),
        "take logarithms first");
  }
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
  if (const auto where = outlier(cohort, unscorable))
    throw InputError(*where, "correct it, or take logarithms first");
}

std::optional<std::string> Profiles::outlier(const Cohort& cohort, float limit) const {
  std::optional<std::size_t> furthest;
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    if (!(std::abs(held_out.flat()[i]) > limit)) continue;
    limit = std::abs(held_out.flat()[i]);
    furthest = i;
  }
  if (!furthest) return {};
  const Index row = split.held[*furthest / features()];
  const std::size_t j = *furthest % features();
  return fmt::format("{}: {} is {:g} in the held-out sample {}, but spans only {:g} to {:g} in training",
                     cohort.data.source, cohort.features[j], cohort.data.values(row, cohort.columns[j]),
                     cohort.data.samples[row], scaling.lows[j], scaling.lows[j] + scaling.spans[j]);
}

Room Room::of(const Cohort& cohort, const Indices& training) {
  return {training.size(), Scaling::fit(cohort.data.values, training, cohort.columns).varying().size()};
}

bool Room::fits(const Options& options) const {
  const std::size_t count = std::max(options.k, options.nodes());
  return count <= varying && count < samples;
}

void Room::require(const Options& options, const std::string& source) const {
  if (fits(options)) return;
  const std::size_t count = std::max(options.k, options.nodes());
  const std::string flag = count == options.k ? "-k" : "--per-run";
  if (varying < count && samples > 1) {
    throw InputError(fmt::format("{}: {} is {}, but only {} features vary over the {} training samples",
                                 source, flag, count, varying, samples));
  }
  throw InputError(
      fmt::format("{}: {} is {}, but there are only {} training samples", source, flag, count, samples),
      "any panel as large as the training set rebuilds it exactly; choose a smaller " + flag);
}

void Profiles::report(const Cohort& cohort, Monitor& monitor) const {
  // Its square alone then adds 0.01 to the mean, which is about a good panel's whole error.
  const float dominant = std::max(10.0F, 0.1F * std::sqrt(static_cast<float>(held_out.size())));
  if (const auto where = outlier(cohort, dominant))
    monitor.warn(*where + ", so it dominates the held-out errors");
  monitor.dropped(
      "constant features of " + cohort.data.source,
      pick(cohort.features, indices_where(features(), [&](Index j) { return scaling.spans[j] == 0; })));
  monitor.note(fmt::format("{} samples train and {} are held out", split.kept.size(), split.held.size()));
}

}  // namespace oncoloom::cae
