#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::cevae {

enum class Scale : unsigned char { automatic, linear, log2 };

struct ActivityOptions {
  /// The input's: counts, TPM and the like, or log2(x + 1) of them. Automatic takes a matrix that stays
  /// below 30 as logged.
  Scale input_scale = Scale::automatic;
  /// The scale on which genes are correlated and scored; the paper does not say.
  Scale score_scale = Scale::log2;
  /// Genes with a lower mean, on the linear scale, are left out.
  double min_expression = 10;
};

struct Activity {
  struct Member {
    Index gene = 0;           ///< Among `genes`.
    double connectivity = 0;  ///< The sum of |r| over the set's other genes with p < 0.001.
    bool core = false;
  };
  /// How many of a set's genes get through each step.
  struct Coverage {
    std::string set;
    std::size_t genes = 0;
    std::size_t matched = 0;  ///< In the matrix.
    std::size_t usable = 0;   ///< Also complete, and expressed enough.
    std::size_t core = 0;     ///< Zero for a set that is not scored.
  };
  Table<double> scores;                      ///< Samples in id order x gene sets.
  Names genes;                               ///< Those of the matrix that some set has.
  std::vector<std::vector<Member>> members;  ///< Of each scored set, best connected first.
  std::vector<Coverage> coverage;            ///< Of every set given.
};

/// Scores each sample by the slope, through the origin, of its core genes on their cohort means.
/// A set's core is its better-connected half. Sets with fewer than two usable genes are dropped.
[[nodiscard]] Activity activity(Table<double> expression, const std::vector<GeneSet>& sets,
                                const ActivityOptions& options, Monitor& monitor);

}  // namespace oncoloom::cevae
