#pragma once

#include "oncoloom/nn/training.hpp"
#include "oncoloom/rinn/setting.hpp"
#include "rinn/cohort.hpp"

namespace oncoloom::rinn {

/// Trains one network, and returns it as a model file has it. `baseline` is fit_baseline() of the rows
/// that it sees. Throws nn::Diverged.
[[nodiscard]] Archive fit(const Cohort& cohort, const Roles& roles, const Matrix<double>& baseline,
                          const Setting& setting, Random random, Monitor& monitor);

}  // namespace oncoloom::rinn
