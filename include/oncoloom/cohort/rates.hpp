#pragma once

#include <span>
#include <string>
#include <vector>

#include "oncoloom/cohort/feature_table.hpp"

/// How often listed features pass a test, beside how often the others do.
namespace oncoloom::cohort {

/// The features that `listed` does not name: all of them, or an even sample of `most` in name order.
[[nodiscard]] FeatureTable unlisted_features(const FeatureTable& table, const Names& listed,
                                             std::size_t most);

/// A feature's test in a group, such as a cancer or a drug. One without a q does not count.
struct GroupTest {
  std::string group;
  std::string feature;
  double p = not_available;
  double q = not_available;
};

struct Passes {
  std::size_t tested = 0;
  Names nominal;      ///< The features with p <= 0.05.
  Names significant;  ///< With q < 0.05.
};

struct Rate {
  std::string group;
  Passes listed;
  Passes unlisted;
  /// One-sided Fisher, of the listed features being significant more often. It takes features to be
  /// independent, which correlated ones are not.
  double p = not_available;
};

/// By group. With several there is a last row, "any", in which a feature passes if it does in some group.
[[nodiscard]] std::vector<Rate> rates(std::span<const GroupTest> listed, std::span<const GroupTest> unlisted);

}  // namespace oncoloom::cohort
