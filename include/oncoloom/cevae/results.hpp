#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"
#include "oncoloom/stats/contingency.hpp"

/// The paper's analyses of finished scans.
namespace oncoloom::cevae {

/// A row of the main table of `estimate`.
struct Result {
  std::string outcome;
  std::string gene;
  double carriers = not_available;
  double cevae = not_available;
  double cevae_seed_sd = not_available;
  double difference = not_available;
  double effect = not_available;
  double se = not_available;
  double ci_low = not_available;
  double ci_high = not_available;
  double p = not_available;
  double q = not_available;
  double mann_whitney_p = not_available;
};

/// A scan's results for one outcome, in the order of the genes' names.
struct Scan {
  std::string outcome;
  std::vector<Result> results;

  /// The `most` results with the largest score(result), without NaN.
  [[nodiscard]] Indices top(std::size_t most, double (*score)(const Result&)) const;
};

/// One for each outcome, in name order. Only outcome, gene, carriers, cevae, effect, p and q must be there.
[[nodiscard]] std::vector<Scan> read_scans(const io::Source& source, Monitor& monitor);

/// Some genes of a scan, beside the known drivers.
struct Hits {
  std::string outcome;
  std::string selection;
  std::size_t candidates = 0;    ///< The genes that it was chosen from.
  Names genes;                   ///< Best first.
  std::size_t mann_whitney = 0;  ///< How many of them differ at p < 0.05, unadjusted.
  Names drivers;                 ///< Those on the list.
  double expected = not_available;
  stats::OddsRatio odds_ratio;
  double p = not_available;  ///< Hypergeometric, of at least so many drivers.
};

/// For each outcome: the genes with q < 0.05, and the `top` by p, by CEVAE's signed estimate and by carriers.
/// `drivers` may be empty.
[[nodiscard]] std::vector<Hits> find_hits(const std::vector<Scan>& scans, const Names& drivers,
                                          std::size_t top, Monitor& monitor);

/// A cell of the paper's Tables 1 and 2.
struct Cell {
  std::string cohort;
  Result result;  ///< Only the names, if no scan has it.
  double published = not_available;
  double published_sd = not_available;
};

/// A table of cohort (or cancer), outcome (or process), gene, ate and sd.
[[nodiscard]] std::vector<Cell> read_published(const io::Source& source, Monitor& monitor);

struct CohortScans {
  std::string name;
  std::vector<Scan> scans;
};

/// The `top` most mutated genes of each cohort and outcome.
[[nodiscard]] std::vector<Cell> most_mutated_cells(const std::vector<CohortScans>& cohorts, std::size_t top);

/// The published cells of these cohorts, with their results. Cohorts and outcomes match in any letter case.
[[nodiscard]] std::vector<Cell> fill_cells(const std::vector<CohortScans>& cohorts,
                                           std::vector<Cell> published, Monitor& monitor);

}  // namespace oncoloom::cevae
