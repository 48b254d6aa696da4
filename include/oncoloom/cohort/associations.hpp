#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "oncoloom/cohort/feature_table.hpp"
#include "oncoloom/stats/contingency.hpp"

/// Tests over whole tables. Each returns its rows by p, with Benjamini-Hochberg q-values.
namespace oncoloom::cohort {

/// More pairs than this are refused. All of GENCODE's genes make fewer.
inline constexpr std::size_t max_pairs = 4000000000;

struct Enrichment {
  std::string set;
  std::size_t size = 0;  ///< Within the universe.
  Indices overlap;       ///< Ascending positions in the list.
  double expected = 0;
  stats::OddsRatio odds_ratio;
  double p = not_available;  ///< One-sided Fisher.
  double q = not_available;
  double bonferroni = 1;
  double simpson = 0;  ///< The overlap as a share of the smaller of the list and the set.
  double jaccard = 0;
  double listed_rate = 0;  ///< The share of the listed genes that the set has.
  double unlisted_rate = not_available;

  [[nodiscard]] double strength() const { return jaccard; }
};

/// Genes outside `universe` take no part.
[[nodiscard]] std::vector<Enrichment> enrich(const Names& list, const std::vector<GeneSet>& sets,
                                             const Names& universe, Monitor& monitor);

struct Cooccurrence {
  Index first = 0;  ///< Features of the table.
  Index second = 0;
  stats::TwoByTwo counts;    ///< Both, only the first, only the second, neither.
  double p = not_available;  ///< Two-sided Fisher; NaN if no sample is known for both.
  double q = not_available;

  /// The chi-square.
  [[nodiscard]] double strength() const {
    const stats::Excess excess = stats::excess_cases({&counts, 1});
    return excess.count * excess.count / excess.variance;
  }
};

/// All pairs of the `top` most altered features of a 0/1 table, over the samples known for both.
[[nodiscard]] std::vector<Cooccurrence> cooccur(const FeatureTable& table, std::size_t top, Monitor& monitor);

struct Comparison {
  Index feature = 0;
  Index group = 0;
  Index n_group = 0;
  Index n_rest = 0;
  double median_group = not_available;
  double median_rest = not_available;
  double u = 0;
  double p = not_available;
  double q = not_available;

  [[nodiscard]] double auroc() const { return u / (static_cast<double>(n_group) * n_rest); }
  [[nodiscard]] double strength() const { return std::abs(auroc() - 0.5); }
};

struct Comparisons {
  std::vector<Comparison> rows;
  Names groups;
  std::vector<Indices> members;  ///< For each group, its rows of the table.
};

/// Mann-Whitney tests of each group against the rest; of two groups, only the later name's.
[[nodiscard]] Comparisons compare(const FeatureTable& table, const Sheet& groups, Index column,
                                  Monitor& monitor);

enum class Correlation : unsigned char { spearman, pearson };

struct CorrelateOptions {
  Correlation method = Correlation::spearman;
  double max_q = 1;  ///< These leave out edges, and with them most of the memory, but change no q.
  double min_r = 0;

  [[nodiscard]] bool filters() const { return max_q < 1 || min_r > 0; }
};

struct Edge {
  Index first = 0;
  Index second = 0;  ///< A feature of the second table, if there is one.
  Index n = 0;
  double r = not_available;
  double p = not_available;
  double q = not_available;

  [[nodiscard]] double strength() const { return std::abs(r); }
};

struct Correlations {
  std::vector<Edge> edges;
  std::size_t tests = 0;  ///< The pairs that have a q, whether they are left out or not.
};

/// All pairs within `table`, or between it and `other`, over the samples known for both.
[[nodiscard]] Correlations correlate(const FeatureTable& table, const FeatureTable* other,
                                     const CorrelateOptions& options, Monitor& monitor);

}  // namespace oncoloom::cohort
