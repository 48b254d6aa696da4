#pragma once

#include <vector>

#include "oncoloom/rinn/study.hpp"

/// How settings compare on two aims: a low cel, and a small sum_abs_w.
namespace oncoloom::rinn {

/// From the origin, with each aim scaled from 0 to 1. The paper's equation 4 leaves out the scaling, and
/// would then rank by the weights alone.
[[nodiscard]] std::vector<double> scaled_distances(const std::vector<Score>& scores);

/// 0 on the Pareto front, 1 on the front of the rest, and so on.
[[nodiscard]] Indices pareto_ranks(const std::vector<Score>& scores);

/// The order in which to promote: by turns the lowest cel left and the best Pareto rank left, so that
/// accurate and sparse settings both survive. A network that has learnt next to nothing over the
/// `baseline` cel is sparse too, but is not promoted for it. Scores are compared within their `kinds`, which
/// take turns in proportion to their numbers. NaN is left out.
[[nodiscard]] Indices promotion_order(const std::vector<Score>& scores, const Indices& kinds,
                                      double baseline);

}  // namespace oncoloom::rinn
