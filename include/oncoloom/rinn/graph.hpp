#pragma once

#include <optional>
#include <vector>

#include "oncoloom/rinn/causal_graph.hpp"

namespace oncoloom::rinn {

/// A network can compute the same function with many wirings, in which units repeat, mix and cancel each
/// other. So its weights give many false edges, while the effects that they add up to do not.
enum class Reading : unsigned char { effects, weights };

/// With neither: a threshold of 0.1, and for weights a budget of 300 edges as well.
struct Cut {
  std::optional<double> threshold;   ///< The least |weight| of an edge.
  std::optional<std::size_t> edges;  ///< The most that lead into hidden nodes.

  /// What no threshold_for() is below.
  [[nodiscard]] double least() const;
  [[nodiscard]] double threshold_for(const CausalGraph& graph, const Indices& alterations,
                                     Reading reading) const;
};

struct GraphOptions {
  Reading reading = Reading::effects;
  Cut cut;
  /// For effects: an alteration's largest must be this many times 2 / sqrt(carriers), which is the least
  /// standard error that a log odds ratio among its carriers can have.
  double min_evidence = 3;
};

/// Of the effects averaged over the models, or of the best model's weights.
struct Graph {
  CausalGraph graph;
  double threshold = 0;
  std::vector<Indices> labels;
};

[[nodiscard]] Graph read_graph(const Ensemble& ensemble, const GraphOptions& options, Monitor& monitor);

/// How far each model's own graph agrees with that of them all.
struct Support {
  struct Call {
    Index upstream = 0;
    Index downstream = 0;
    Index models = 0;
    Index reverse_models = 0;  ///< Those that call the opposite.
    bool in_graph = false;
  };

  Indices label_models;     ///< For each hidden node, the models that have a node with its label.
  std::vector<Call> calls;  ///< Best supported first.
};

[[nodiscard]] Support find_support(const Graph& graph, const Ensemble& ensemble, const GraphOptions& options);

}  // namespace oncoloom::rinn
