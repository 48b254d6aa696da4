#pragma once

#include "oncoloom/rinn/search.hpp"

namespace oncoloom::rinn {

/// The settings to try. More trials only add to the end. Throws UsageError for a grid with a range.
[[nodiscard]] std::vector<Setting> draw_settings(const SearchOptions& options, double usual_l1,
                                                 Random random);

}  // namespace oncoloom::rinn
