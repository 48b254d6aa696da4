#include "oncoloom/rinn/graph.hpp"

#include <cmath>
#include <map>
#include <set>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"

namespace oncoloom::rinn {
namespace {

/// The graph of some models' mean effects, among the chosen alterations that have enough evidence.
CausalGraph graph_of_effects(const Ensemble& ensemble, std::span<const Archive> models, double min_evidence) {
  const Indices carriers = pick(ensemble.carriers(), ensemble.chosen);
  Matrix<float> mean(carriers.size(), ensemble.outputs.size());
  const auto count = static_cast<float>(models.size());
  for (const Archive& model : models) {
    std::ranges::transform(mean.flat(), effects_of(model, ensemble.chosen).flat(), mean.data(),
                           [&](float sum, float effect) { return sum + effect / count; });
  }
  std::vector<double> evidence;
  for (std::size_t i = 0; i < mean.rows(); ++i) {
    const auto [least, most] = std::ranges::minmax(mean.row(i));
    evidence.push_back(std::max(-least, most) * std::sqrt(carriers[i]) / 2);
  }
  const Indices rows =
      largest(evidence, evidence.size(),
              indices_where(evidence.size(), [&](Index i) { return evidence[i] >= min_evidence; }));
  return effect_graph(mean.select_rows(rows), pick(ensemble.chosen, rows), ensemble.inputs.size());
}

Graph graph_of(const Ensemble& ensemble, std::span<const Archive> models, const GraphOptions& options) {
  const CausalGraph whole = options.reading == Reading::weights
                                ? weight_graph(models.front())
                                : graph_of_effects(ensemble, models, options.min_evidence);
  Graph found{.threshold = options.cut.threshold_for(whole, ensemble.chosen, options.reading)};
  found.graph = whole.cut(ensemble.chosen, found.threshold);
  found.labels = found.graph.labels();
  return found;
}

std::vector<Graph::Call> tally_calls(const CausalGraph& graph, const std::vector<Graph>& of_models) {
  std::map<std::pair<Index, Index>, Graph::Call> tally;
  for (const Graph& own : of_models) {
    for (const auto& [a, b] : own.graph.upstream_pairs()) {
      ++tally[{a, b}].models;
      ++tally[{b, a}].reverse_models;
    }
  }
  for (const auto& pair : graph.upstream_pairs()) tally[pair].in_graph = true;
  std::vector<Graph::Call> calls;
  for (auto& [pair, call] : tally) {
    std::tie(call.upstream, call.downstream) = pair;
    if (call.models > 0 || call.in_graph) calls.push_back(call);
  }
  std::ranges::stable_sort(calls, std::greater(), &Graph::Call::models);
  return calls;
}

}  // namespace

double Cut::threshold_for(const CausalGraph& graph, const Indices& alterations, Reading reading) const {
  constexpr double usual_threshold = 0.1;
  constexpr std::size_t usual_edges = 300;
  const Cut cut = threshold || edges            ? *this
                  : reading == Reading::weights ? Cut{usual_threshold, usual_edges}
                                                : Cut{usual_threshold};
  return std::max(cut.threshold.value_or(0), cut.edges ? graph.threshold_for(alterations, *cut.edges) : 0);
}

Graph read_graph(const Ensemble& ensemble, const GraphOptions& options, Monitor& monitor) {
  Graph found = graph_of(ensemble, ensemble.models, options);
  std::vector<Graph> of_models(ensemble.models.size());
  parallel_for(of_models.size(), [&](std::size_t m) {
    of_models[m] = graph_of(ensemble, std::span(ensemble.models).subspan(m, 1), options);
  });
  found.calls = tally_calls(found.graph, of_models);
  found.label_models.resize(found.labels.size());
  for (const Graph& own : of_models) {
    const std::set<Indices> labels(own.labels.begin(), own.labels.end());
    for (std::size_t h = 0; h < found.labels.size(); ++h) {
      if (labels.contains(found.labels[h])) ++found.label_models[h];
    }
  }
  Names linked;
  for (const auto& edge : found.graph.edges) {
    if (found.graph.is_input(edge.from)) linked.push_back(ensemble.inputs[edge.from]);
  }
  monitor.dropped("alterations too weak or too rare to have an edge",
                  missing_from(pick(ensemble.inputs, ensemble.chosen), linked));
  return found;
}

}  // namespace oncoloom::rinn
