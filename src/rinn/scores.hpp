#pragma once

#include "rinn/cohort.hpp"

namespace oncoloom::rinn {

/// Scores `logits` (rows x genes) against the cohort's truth, gene by gene.
[[nodiscard]] std::vector<Score> score_genes(const Cohort& cohort, const Indices& rows,
                                             const Matrix<float>& logits, bool trapezoid = false);

/// Each field's mean, over those that have it.
[[nodiscard]] Score average(std::string name, const std::vector<Score>& scores);

}  // namespace oncoloom::rinn
