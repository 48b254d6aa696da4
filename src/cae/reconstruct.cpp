#include "oncoloom/cae/reconstruct.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cae/model.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/gram.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cae {
namespace {

/// A value is far out when it is this share of its feature's training range beyond that range.
constexpr double far_out = 0.5;
constexpr double max_far_share = 0.1;

void check_scale(const Model& model, const Matrix<float>& scaled, const std::string& source) {
  double known = 0;
  double far = 0;
  for (std::size_t i = 0; i < scaled.size(); ++i) {
    const float value = scaled.flat()[i] + model.scaling.means[model.panel[i % scaled.cols()]];
    known += std::isnan(value) ? 0 : 1;
    far += value < -far_out || value > 1 + far_out ? 1 : 0;
  }
  if (far <= max_far_share * known) return;
  throw InputError(
      fmt::format("{}: {:.0f}% of the panel's values lie far outside the range that the model was "
                  "trained on",
                  source, 100 * far / known),
      "give them in the same units, such as log2(x + 1); or pass --any-scale if they are");
}

/// A sample with no value of the panel has nothing to be rebuilt from.
Indices measured_rows(const Table<float>& cohort, const Indices& columns, Monitor& monitor) {
  Indices rows;
  Names empty;
  for (const Index row : order_by_name(cohort.samples)) {
    const bool blank =
        std::ranges::all_of(columns, [&](Index j) { return std::isnan(cohort.values(row, j)); });
    if (blank) empty.push_back(cohort.samples[row]);
    if (!blank) rows.push_back(row);
  }
  if (rows.empty()) throw InputError(cohort.source + ": every value of the panel is missing");
  monitor.dropped("samples without any value of the panel", empty);
  return rows;
}

/// All the features in their own units, from the panel's `scaled` values.
Matrix<float> rebuild(const Model& model, const Matrix<float>& scaled) {
  constexpr std::size_t block = 192;
  const compute::Tensor codes(scaled);
  const compute::Tensor coefficients(model.coefficients);
  Matrix<float> values(codes.rows, coefficients.cols);
  parallel_blocks(codes.rows, block, [&](std::size_t first, std::size_t count) {
    const compute::Tensor product = learn::product(codes.row_range(first, count), false, coefficients);
    for (std::size_t i = 0; i < count; ++i) {
      const Matrix<float> row = compute::download(product.row_range(i, 1));
      for (std::size_t j = 0; j < row.size(); ++j)
        values(first + i, j) = model.scaling.unscaled(j, row(0, j));
    }
  });
  return values;
}

double correlation(std::span<const float> rebuilt, std::span<const float> measured) {
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    if (std::isnan(measured[i])) continue;
    x.push_back(rebuilt[i]);
    y.push_back(measured[i]);
  }
  return x.size() < 3 ? not_available : stats::pearson(x, y);
}

}  // namespace

Reconstruction reconstruct(const Archive& stored, const Table<float>& cohort, bool any_scale,
                           Monitor& monitor) {
  const Model model = Model::load(stored);
  Indices found = match_features(cohort.features, model.features);
  const Indices columns = pick(found, model.panel);
  if (const Names lacking = unmatched(stored.list("panel"), columns); !lacking.empty()) {
    throw InputError(fmt::format("{} lacks {} of the panel's {} features: {}", cohort.source, lacking.size(),
                                 columns.size(), preview(lacking)));
  }
  const Indices rows = measured_rows(cohort, columns, monitor);
  const Matrix<float> measured = cohort.values.select(rows, columns);
  Matrix<float> scaled = model.scaling.of(model.panel).scaled(measured);
  if (!any_scale) check_scale(model, scaled, cohort.source);
  if (const auto missing =
          std::ranges::count_if(measured.flat(), [](float value) { return std::isnan(value); })) {
    monitor.warn(fmt::format("{}: {} missing values of the panel count as their feature's training mean",
                             cohort.source, missing));
  }

  Reconstruction result{{{cohort.source, pick(cohort.samples, rows), model.features},
                         rebuild(model, imputed(std::move(scaled)))},
                        rows};
  Matrix<float>& values = result.profiles.values;
  for (std::size_t i = 0; i < values.rows(); ++i) {
    if (!std::ranges::all_of(values.row(i), [](float value) { return std::isfinite(value); })) {
      throw InputError(fmt::format("{}: the panel's values of {} are too large to rebuild from",
                                   cohort.source, cohort.samples[rows[i]]));
    }
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (!std::isnan(measured(i, j))) values(i, model.panel[j]) = measured(i, j);
    }
  }
  for (const Index j : model.panel) found[j] = absent;
  result.checked = indices_where(found.size(), [&](Index j) { return found[j] != absent; });
  result.columns = pick(found, result.checked);
  return result;
}

std::vector<double> agreement(const Reconstruction& result, const Table<float>& cohort) {
  const Indices samples = all_indices(result.rows.size());
  std::vector<double> correlations(result.checked.size());
  parallel_blocks(correlations.size(), 32, [&](std::size_t first, std::size_t count) {
    const Matrix<float> rebuilt =
        result.profiles.values.select(samples, std::span(result.checked).subspan(first, count)).transposed();
    const Matrix<float> measured =
        cohort.values.select(result.rows, std::span(result.columns).subspan(first, count)).transposed();
    for (std::size_t j = 0; j < count; ++j)
      correlations[first + j] = correlation(rebuilt.row(j), measured.row(j));
  });
  return correlations;
}

}  // namespace oncoloom::cae
