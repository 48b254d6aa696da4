#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/learn/gram.hpp"

/// Column subset selection on any Gram matrix: the few features from which ridge regression best rebuilds
/// all of them. The sets that are passed in hold no constant feature, and none ever enters.
namespace oncoloom::learn {

/// Suits features that span about 0 to 1.
inline constexpr double subset_penalty = 0.1;

struct Selected {
  Indices features;
  double error = 0;  ///< Squared, over the training rows and all features, with the ridge penalty.
};

/// `start`, and then whichever feature lowers the error most, up to `count` in all.
[[nodiscard]] Indices select_greedily(const Gram& gram, std::size_t count, std::span<const Index> start = {});

/// Swaps single features for better ones, until no swap helps.
[[nodiscard]] Selected exchange(const Gram& gram, Indices features);

/// The best that a feature could do for a set, by replacing one member.
struct Offer {
  double merit = -HUGE_VAL;  ///< The fall in the error.
  Index position = 0;
};
/// For each feature. The members themselves offer nothing.
[[nodiscard]] std::vector<Offer> offers_to(const Gram& gram, const Indices& members);

}  // namespace oncoloom::learn
