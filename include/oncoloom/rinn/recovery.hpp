#pragma once

#include <vector>

#include "oncoloom/io/edges.hpp"
#include "oncoloom/rinn/causal_graph.hpp"

namespace oncoloom::rinn {

/// How a graph compares with the true one. In both, hidden nodes with the same alterations above them count
/// as one, which contracts units that only pass a signal on. A node then stands for the true one whose
/// alterations are most like its own, if their Jaccard index is over a half and no better node has taken it.
struct Recovery {
  struct Count {
    std::size_t found = 0;
    std::size_t planted = 0;
    std::size_t correct = 0;

    [[nodiscard]] double precision() const {
      return static_cast<double>(correct) / static_cast<double>(found);
    }
    [[nodiscard]] double recall() const {
      return static_cast<double>(correct) / static_cast<double>(planted);
    }
    [[nodiscard]] double f1() const {
      return 2 * static_cast<double>(correct) / static_cast<double>(found + planted);
    }
  };
  Count all;
  Count from_inputs;
  Count among_hidden;
  Count to_outputs;
  Names true_nodes;  ///< For each hidden node, the one that it stands for; empty if none.
};

/// A name in `truth` that both starts and ends an edge, and is no feature of the model, is a hidden node.
/// Throws InputError for any other unknown name, and for a cycle.
[[nodiscard]] Recovery score_recovery(const CausalGraph& graph, const io::EdgeList& truth,
                                      const Ensemble& ensemble);

}  // namespace oncoloom::rinn
