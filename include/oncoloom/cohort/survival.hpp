#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "oncoloom/cohort/feature_table.hpp"
#include "oncoloom/cohort/follow_up.hpp"

namespace oncoloom::cohort {

enum class Predictor : unsigned char {
  split,       ///< Above the median against the rest; or, of two values, the higher against the lower.
  continuous,  ///< The value itself.
};

enum class Ratio : unsigned char {
  cox,            ///< Of the high side over the low.
  low_over_high,  ///< Of the sides' observed over expected events, as the concrete autoencoder's paper has
                  ///< it.
};

struct SurvivalOptions {
  std::string time;  ///< These three name columns of the clinical table, and may be empty.
  std::string event;
  std::string by;
  Predictor predictor = Predictor::split;
  Ratio ratio = Ratio::cox;
  double max_zeros = 1;  ///< A feature is not tested in a group where a larger share of its values are zero.
  /// The log-rank test rejects too often when a side is smaller, so such a feature gets no q.
  std::size_t min_group = 5;
  bool all_samples = false;  ///< Keep TCGA's normals, and every tumour of a patient.
  std::size_t curves = 6;    ///< How many of the leading features get Kaplan-Meier curves.
};

struct SurvivalRow {
  std::string feature;
  std::string group;
  std::size_t n = 0;
  std::size_t events = 0;
  std::size_t n_high = 0;
  double hr = not_available;
  double ci_low = not_available;
  double ci_high = not_available;
  double p = not_available;  ///< Log-rank; but the Cox model's when continuous or adjusted.
  double q = not_available;  ///< Within its group.
  /// Wald's, or the likelihood ratio's under separation.
  double cox_p = not_available;
  double z = not_available;  ///< The statistic behind `p`.
  std::string_view note;     ///< Why the ratio or the q is not to be had; docs/stats.md lists the reasons.

  [[nodiscard]] double strength() const { return std::abs(z); }
};

struct SurvivalCurves {
  SurvivalRow row;
  std::array<std::string, 2> names;  ///< Of the low side and the high.
  std::array<std::vector<stats::KaplanMeierStep>, 2> steps;
};

struct Survival {
  std::vector<SurvivalRow> rows;  ///< By group, and then by p.
  std::vector<SurvivalCurves> curves;
  std::string time_label;
};

/// Tests each feature against survival. `covariates` may be null.
[[nodiscard]] Survival survival(const FeatureTable& table, const Sheet& clinical, const Sheet* covariates,
                                const SurvivalOptions& options, Monitor& monitor);

/// Samples x sets: whether any gene is 1, in a 0/1 table; otherwise the mean of the genes' z-scores.
[[nodiscard]] FeatureTable score_sets(const FeatureTable& table, const std::vector<GeneSet>& sets,
                                      Monitor& monitor);

}  // namespace oncoloom::cohort
