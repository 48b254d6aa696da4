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

/// The columns with these names, in the table's order. Reports the names that it lacks.
[[nodiscard]] Indices find_features(const Labels& table, const Names& names, Monitor& monitor);

/// One matrix from tables of one sample each, which read(i, expected) supplies as io::read_sample_file()
/// does, on any thread; samples and features in name order. A feature that a sample lacks is missing, and one
/// that it repeats is merged.
[[nodiscard]] Table<double> gather(const Names& samples, const Names& sources,
                                   const std::function<Table<double>(std::size_t, const Names&)>& read,
                                   Monitor& monitor);

/// Turns a feature's values into z-scores, or into zeros if they are constant.
class ZScore {
 public:
  ZScore() = default;
  /// From the values that are not missing, which it overwrites.
  explicit ZScore(std::span<double> values);

  [[nodiscard]] double operator()(double value) const { return sd_ > 0 ? (value - mean_) / sd_ : 0 * value; }

 private:
  double mean_ = 0;
  double sd_ = 0;
};

}  // namespace oncoloom::cohort
