#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/stats/contingency.hpp"

/// Tests over whole tables. Each returns its rows by p, with Benjamini-Hochberg q-values.
namespace oncoloom::cohort {

/// More pairs than this are refused.
inline constexpr std::size_t max_pairs = 10000000;

struct Enrichment {
  std::string set;
  std::size_t size = 0;  ///< Within the universe.
  Names overlap;
  double expected = 0;
  stats::OddsRatio odds_ratio;
  double p = 1;  ///< One-sided Fisher.
  double q = 1;
  double bonferroni = 1;
  double simpson = 0;  ///< The overlap as a share of the smaller of the list and the set.
  double jaccard = 0;
  double listed_rate = 0;  ///< The share of the listed genes that the set has.
  double unlisted_rate = not_available;
};

/// Genes outside `universe` take no part.
[[nodiscard]] std::vector<Enrichment> enrich(const Names& list, const std::vector<GeneSet>& sets,
                                             const Names& universe, Monitor& monitor);

struct Cooccurrence {
  Index first = 0;  ///< Features of the table.
  Index second = 0;
  stats::TwoByTwo counts;  ///< Both, only the first, only the second, neither.
  stats::OddsRatio odds_ratio;
  double p = 1;  ///< Two-sided Fisher.
  double q = 1;
};

/// All pairs of the `top` most altered features of a 0/1 table, over the samples known for both.
[[nodiscard]] std::vector<Cooccurrence> cooccur(const Table<double>& table, std::size_t top,
                                                Monitor& monitor);

struct Comparison {
  Index feature = 0;
  Index group = 0;
  std::size_t n_group = 0;
  std::size_t n_rest = 0;
  double median_group = not_available;
  double median_rest = not_available;
  double u = 0;
  double p = not_available;
  double q = not_available;
};

struct Comparisons {
  std::vector<Comparison> rows;
  Names groups;
  std::vector<Indices> members;  ///< For each group, its rows of the table.
};

/// Mann-Whitney tests of each group against the rest; of two groups, only the later name's.
[[nodiscard]] Comparisons compare(const Table<double>& table, const Sheet& groups, Index column,
                                  Monitor& monitor);

enum class Correlation : unsigned char { spearman, pearson };

struct Edge {
  Index first = 0;
  Index second = 0;  ///< A feature of the second table, if there is one.
  Index n = 0;
  double r = not_available;
  double p = not_available;
  double q = not_available;
};

/// All pairs within `table`, or between it and `other`, over the samples known for both.
[[nodiscard]] std::vector<Edge> correlate(const Table<double>& table, const Table<double>* other,
                                          Correlation method, Monitor& monitor);

}  // namespace oncoloom::cohort
