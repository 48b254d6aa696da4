#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::report {

/// A directed graph without cycles, from sources through inner nodes to sinks, with weighted edges.
struct Wiring {
  enum class Kind : unsigned char { source, inner, sink };
  struct Node {
    std::string name;
    Kind kind = Kind::inner;
    std::string label;  ///< What an inner node stands for.
  };
  struct Edge {
    Index from = 0;
    Index to = 0;
    double weight = 0;
  };
  std::vector<Node> nodes;  ///< Inner nodes are drawn from the top down in this order.
  std::vector<Edge> edges;
};

/// Sources opposite inner nodes, with arcs between those. An inner node's sinks are only counted.
[[nodiscard]] std::string svg(const Wiring& figure);
[[nodiscard]] std::string dot(const Wiring& figure);
[[nodiscard]] std::string graphml(const Wiring& figure);

}  // namespace oncoloom::report
