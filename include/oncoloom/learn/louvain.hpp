#pragma once

#include <vector>

#include "oncoloom/core/random.hpp"

namespace oncoloom::learn {

/// Undirected, between two different nodes, and of positive weight. Repeats add up.
struct Link {
  Index first = 0;
  Index second = 0;
  double weight = 1;
};

struct Communities {
  Indices of_node;  ///< Numbered by their first nodes.
  double modularity = 0;
};

/// Blondel's method at resolution 1: the best of several runs, which visit the nodes in random orders.
[[nodiscard]] Communities louvain(std::size_t nodes, const std::vector<Link>& links, Random random);

}  // namespace oncoloom::learn
