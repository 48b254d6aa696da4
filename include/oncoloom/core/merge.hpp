#pragma once

#include "oncoloom/core/matrix.hpp"

namespace oncoloom {

/// One step of a clustering tree: it joins the clusters that hold two points.
struct Merge {
  Index first = 0;
  Index second = 0;
  double height = 0;  ///< As SciPy's linkage() gives it.
};

}  // namespace oncoloom
