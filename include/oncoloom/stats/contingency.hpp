#pragma once

#include <span>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::stats {

/// Exposed and unexposed cases (a, b), and exposed and unexposed controls (c, d).
struct TwoByTwo {
  Index a = 0;
  Index b = 0;
  Index c = 0;
  Index d = 0;
};

/// The exact probability of at least this many exposed cases in all, given each stratum's margins:
/// the one-sided Cochran-Mantel-Haenszel test, which for one stratum is Fisher's.
[[nodiscard]] double exact_upper_tail(std::span<const TwoByTwo> strata);

/// The exposed cases beyond those expected from each stratum's margins. Its square over its variance is the
/// Cochran-Mantel-Haenszel chi-square.
struct Excess {
  double count = 0;
  double variance = 0;
};
[[nodiscard]] Excess excess_cases(std::span<const TwoByTwo> strata);

/// The probability of all tables with these margins that are no likelier than this one.
[[nodiscard]] double fisher_two_sided(const TwoByTwo& table);

struct OddsRatio {
  double estimate = not_available;
  double low = not_available;  ///< Of the 95% interval.
  double high = not_available;
};

/// Mantel and Haenszel's, with the Robins-Breslow-Greenland interval; for one stratum, ad / bc with Woolf's.
/// Where that would be zero or infinite, a half is added to each cell, shared among the informative strata.
/// NaN if no stratum has both classes and both exposures.
[[nodiscard]] OddsRatio odds_ratio(std::span<const TwoByTwo> strata);

}  // namespace oncoloom::stats
