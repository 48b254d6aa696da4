#pragma once

#include "oncoloom/report/figures.hpp"

namespace oncoloom::report {

/// Groups of points in a plane whose axes mean nothing, as t-SNE's do. There may be more groups than
/// colours, so each is named at its middle.
struct Map {
  std::vector<Series> groups;
};

[[nodiscard]] std::string svg(const Map& figure);

}  // namespace oncoloom::report
