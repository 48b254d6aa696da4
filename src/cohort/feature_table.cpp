#include "oncoloom/cohort/feature_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::cohort {
namespace {

/// Starting threads costs more than this many values do.
constexpr std::size_t worth_sharing = 50000;

/// Calls work(first, count) for blocks of features that fill cache lines, but leave every thread some.
void for_each_block(std::size_t features, std::size_t rows, std::size_t at_once,
                    const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t most_values = std::size_t{1} << 21;
  const std::size_t share = features / (4 * static_cast<std::size_t>(thread_count()));
  const std::size_t width = std::clamp<std::size_t>(std::min(share, most_values / (rows + 1)), 1, 16);
  parallel_for((features + width - 1) / width,
               [&](std::size_t block) { work(block * width, std::min(width, features - block * width)); },
               features * rows < worth_sharing ? 1 : at_once);
}

}  // namespace

void for_each_column(const Matrix<double>& values, std::span<const Index> rows, const UseFeature& use,
                     std::size_t at_once) {
  constexpr std::size_t ahead = 16;
  const std::size_t stride = rows.size() | 8;  // a power of two would crowd one set of the cache
  for_each_block(values.cols(), rows.size(), at_once, [&](std::size_t first, std::size_t count) {
    const auto block = std::make_unique_for_overwrite<double[]>(count * stride);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double* later = &values(rows[std::min(i + ahead, rows.size() - 1)], first);
      for (const std::size_t j : {std::size_t{0}, count / 2, count - 1}) __builtin_prefetch(later + j);
      const double* row = &values(rows[i], first);
      for (std::size_t j = 0; j < count; ++j) block[j * stride + i] = row[j];
    }
    for (std::size_t j = 0; j < count; ++j) {
      use(static_cast<Index>(first + j), {block.get() + j * stride, rows.size()});
    }
  });
}

std::span<double> keep_present(std::span<double> values) {
  return {values.begin(),
          std::ranges::remove_if(values, [](double value) { return std::isnan(value); }).begin()};
}

Indices where_present(std::span<const double> values) {
  Indices present(values.size());
  std::size_t count = 0;
  for (Index i = 0; i < values.size(); ++i) {
    present[count] = i;
    count += std::isnan(values[i]) ? 0 : 1;
  }
  present.resize(count);
  return present;
}

FeatureTable::FeatureTable(Table<double> table) : Labels(table), numbers_(std::move(table.values)) {}

FeatureTable::FeatureTable(const BinaryTable& table) : Labels(table), bits_(table.values.transposed()) {}

FeatureTable FeatureTable::select(const Indices& columns) const {
  FeatureTable part;
  static_cast<Labels&>(part) = {source, samples, pick(features, columns)};
  if (has_bits()) {
    part.bits_ = bits_.select_rows(columns);
  } else {
    part.numbers_ = numbers_.select(all_indices(samples.size()), columns);
  }
  return part;
}

std::vector<double> FeatureTable::values(Index feature, std::span<const Index> rows) const {
  std::vector<double> own(rows.size());
  std::ranges::transform(rows, own.begin(), [&](Index row) {
    return has_bits() ? static_cast<double>(bits_(feature, row)) : numbers_(row, feature);
  });
  return own;
}

void FeatureTable::for_each(std::span<const Index> rows, Monitor& monitor, const UseFeature& use,
                            std::size_t at_once) const {
  const std::size_t every = 1 + worth_sharing / (rows.size() + 1);
  const UseFeature reporting = [&](Index feature, std::span<double> own) {
    if (feature % every == 0) monitor.progress("testing", feature / static_cast<double>(features.size()));
    use(feature, own);
  };
  if (!has_bits()) {
    for_each_column(numbers_, rows, reporting, at_once);
    return;
  }
  Indices places(samples.size(), static_cast<Index>(rows.size()));  // the others share a place at the end
  for (Index i = 0; i < rows.size(); ++i) places[rows[i]] = i;
  for_each_block(features.size(), rows.size(), at_once, [&](std::size_t first, std::size_t count) {
    std::vector<double> own;
    for (std::size_t j = first; j < first + count; ++j) {
      own.assign(rows.size() + 1, 0);
      for_each_one(bits_.row(j), [&](Index row) { own[places[row]] = 1; });
      reporting(static_cast<Index>(j), std::span(own).first(rows.size()));
    }
  });
}

bool FeatureTable::is_binary() const { return oncoloom::is_binary(numbers_.flat()); }

FeatureBits FeatureTable::bits(const std::string& hint) const {
  FeatureBits found{has_bits() ? bits_ : BitMatrix(features.size(), samples.size()),
                    BitMatrix(features.size(), samples.size())};
  if (has_bits()) {
    for (std::size_t i = 0; i < samples.size(); ++i) found.known.set(0, i);
    found.known = found.known.select_rows(Indices(features.size(), 0));
    return found;
  }
  for_each_column(numbers_, all_indices(samples.size()), [&](Index feature, std::span<const double> own) {
    for (std::size_t first = 0; first < own.size(); first += word_bits) {
      Word ones = 0;
      Word known = 0;
      for (std::size_t i = std::min(own.size(), first + word_bits); i-- > first;) {
        const bool is_one = own[i] == 1;
        const bool is_known = !std::isnan(own[i]);
        if (static_cast<int>(is_one) + static_cast<int>(own[i] == 0) < static_cast<int>(is_known)) {
          throw InputError(fmt::format("{}: feature {}, sample {}: expected 0 or 1, found {}", source,
                                       features[feature], samples[i], own[i]),
                           hint);
        }
        ones = 2 * ones + Word{is_one};
        known = 2 * known + Word{is_known};
      }
      found.ones.row(feature)[first / word_bits] = ones;
      found.known.row(feature)[first / word_bits] = known;
    }
  });
  return found;
}

}  // namespace oncoloom::cohort
