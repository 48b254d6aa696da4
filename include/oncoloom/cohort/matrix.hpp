#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::cohort {

using NameMap = std::map<std::string, std::string>;

enum class Normalise : unsigned char { none, cpm, z_score };
enum class Impute : unsigned char { none, mean, median, zero };

/// The steps, in the order in which they apply. None applies by default.
struct MatrixOptions {
  Names samples;         ///< Keep these; empty keeps all.
  bool tumours = false;  ///< Keep one tumour of each TCGA patient.
  NameMap rename;
  bool merge_repeats = false;  ///< Renaming implies it.
  /// Counts per million come here, over all features; z-scores come last.
  Normalise normalise = Normalise::none;
  Names features;          ///< Keep these; empty keeps all.
  double max_missing = 1;  ///< The share of a feature's values.
  std::optional<double> min_mean;
  bool log = false;              ///< log2(x + 1)
  std::size_t top_variance = 0;  ///< Keep this many features; zero keeps all.
  Impute impute = Impute::none;
};

/// Samples and features keep their order. Throws InputError if none is left.
[[nodiscard]] Table<double> transform(Table<double> table, const MatrixOptions& options, Monitor& monitor);

/// Replaces the names that the map has, with or without an Ensembl version; the others stay.
void rename(Names& names, const NameMap& map, Monitor& monitor);

/// Keeps the named features, and reports those that the table lacks.
void keep_features(Table<double>& table, const Names& names, Monitor& monitor);

/// One matrix from tables of one sample each, which read(i) supplies; samples and features in name order.
/// A feature that a sample lacks is missing.
[[nodiscard]] Table<double> gather(std::size_t count, const std::function<Table<double>(std::size_t)>& read);

/// The values that are not missing.
[[nodiscard]] std::vector<double> present(std::vector<double> values);

}  // namespace oncoloom::cohort
