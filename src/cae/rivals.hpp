#pragma once

#include <string_view>

#include "cae/problem.hpp"

namespace oncoloom::cae {

/// The k features that lasso, forest, svm-rfe, mcfs, udfs, greedy, variance or random selects, best first.
/// `classes` has one for each training row.
[[nodiscard]] Indices select_by(std::string_view rival, const Problem& problem, const Indices& classes,
                                std::size_t k, Random random, Monitor& monitor);

/// About the memory that this takes. Throws InputError if it would take too long.
[[nodiscard]] double rival_bytes(std::string_view rival, std::size_t rows, std::size_t features);

}  // namespace oncoloom::cae
