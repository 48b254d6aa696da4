#pragma once

#include <cstddef>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::stats {

struct Proportion {
  double estimate = not_available;
  double low = not_available;  ///< Of Clopper and Pearson's 95% interval.
  double high = not_available;
};

/// All NaN for no trials.
[[nodiscard]] Proportion proportion(std::size_t successes, std::size_t trials);

}  // namespace oncoloom::stats
