#include "cae/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/learn/split.hpp"

namespace oncoloom::cae {
namespace {

learn::Split split_rows(const Table<float>& data, const Sheet* labels, double share,
                        run::Scheduler& scheduler) {
  std::vector<const Labels*> tables{&data};
  if (labels != nullptr) tables.push_back(labels);
  const Join join = join_samples(tables, scheduler.monitor());
  const Indices groups =
      labels != nullptr ? group_numbers(pick(labels->columns.front().text, join.rows[1])) : Indices();
  return learn::hold_out(join.rows[0], share, scheduler.random("test"), groups);
}

void fit_scaling(Profiles& profiles) {
  const Matrix<float>& values = profiles.training;
  constexpr float infinity = std::numeric_limits<float>::infinity();
  profiles.lows.assign(values.cols(), infinity);
  std::vector<float> highs(values.cols(), -infinity);
  std::vector<double> sums(values.cols());
  std::vector<double> counts(values.cols());
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < values.cols(); ++j) {
      const float value = values(i, j);
      if (std::isnan(value)) continue;
      profiles.lows[j] = std::min(profiles.lows[j], value);
      highs[j] = std::max(highs[j], value);
      sums[j] += value;
      ++counts[j];
    }
  }
  for (std::size_t j = 0; j < values.cols(); ++j) {
    if (counts[j] == 0) profiles.lows[j] = highs[j] = 0;
    const float span = profiles.spans.emplace_back(highs[j] - profiles.lows[j]);
    profiles.means.push_back(span > 0 ? static_cast<float>((sums[j] / counts[j] - profiles.lows[j]) / span)
                                      : 0);
  }
}

/// Returns how many values were missing.
std::size_t scale_and_centre(const Profiles& profiles, Matrix<float>& values) {
  std::size_t missing = 0;
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < values.cols(); ++j) {
      float& value = values(i, j);
      missing += std::isnan(value) ? 1 : 0;
      value = std::isnan(value) || profiles.spans[j] == 0
                  ? 0
                  : (value - profiles.lows[j]) / profiles.spans[j] - profiles.means[j];
    }
  }
  return missing;
}

}  // namespace

Profiles prepare(Table<float> data, const Sheet* labels, const Options& options, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  const learn::Split split = split_rows(data, labels, options.holdout, scheduler);
  const Indices columns = order_by_name(data.features);
  Profiles profiles{pick(data.features, columns), data.values.select(split.kept, columns),
                    data.values.select(split.held, columns)};
  data.values = {};
  fit_scaling(profiles);

  const Indices constant = indices_where(columns.size(), [&](Index j) { return profiles.spans[j] == 0; });
  if (columns.size() - constant.size() < options.k) {
    throw InputError(fmt::format("{}: -k is {}, but only {} features vary over the {} training samples",
                                 data.source, options.k, columns.size() - constant.size(),
                                 split.kept.size()));
  }
  if (split.kept.size() <= options.k) {
    throw InputError(fmt::format("{}: -k is {}, but there are only {} training samples", data.source,
                                 options.k, split.kept.size()),
                     "any panel as large as the training set rebuilds it exactly; choose a smaller -k");
  }
  monitor.dropped("constant features", pick(profiles.features, constant));
  const std::size_t missing =
      scale_and_centre(profiles, profiles.training) + scale_and_centre(profiles, profiles.held_out);
  if (missing > 0) {
    monitor.warn(
        fmt::format("{}: {} missing values were set to their feature's training mean", data.source, missing));
  }
  monitor.note(
      fmt::format("{} samples select the panel and {} score it", split.kept.size(), split.held.size()));
  return profiles;
}

}  // namespace oncoloom::cae
