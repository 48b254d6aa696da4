#include "oncoloom/rinn/graph.hpp"

#include <cmath>
#include <set>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"

namespace oncoloom::rinn {
namespace {

using Pair = std::pair<Index, Index>;

/// An effect in units of the least standard error that its carriers allow.
double evidence_of(double effect, Index carriers) { return effect * std::sqrt(carriers) / 2; }

/// The chosen alterations whose mean effects could be large enough.
Indices promising(const Ensemble& ensemble, std::span<const Archive> models, double min_evidence) {
  const Indices carriers = pick(ensemble.carriers(), ensemble.chosen);
  std::vector<double> sums(carriers.size());
  for (const Archive& model : models) {
    std::ranges::transform(sums, effect_bounds(model, ensemble.chosen), sums.begin(), std::plus());
  }
  return pick(ensemble.chosen, indices_where(sums.size(), [&](Index i) {
                const double bound = 1.001 * sums[i] / static_cast<double>(models.size());  // with rounding
                return bound > 0 && evidence_of(bound, carriers[i]) >= min_evidence;
              }));
}

/// The graph of some models' mean effects, among the chosen alterations that have enough evidence.
CausalGraph graph_of_effects(const Ensemble& ensemble, std::span<const Archive> models, double min_evidence) {
  const Indices alterations = promising(ensemble, models, min_evidence);
  const Indices carriers = pick(ensemble.carriers(), alterations);
  Matrix<float> mean(carriers.size(), ensemble.outputs.size());
  const auto count = static_cast<float>(models.size());
  for (const Archive& model : models) {
    std::ranges::transform(mean.flat(), effects_of(model, alterations).flat(), mean.data(),
                           [&](float sum, float effect) { return sum + effect / count; });
  }
  std::vector<double> evidence;
  for (std::size_t i = 0; i < mean.rows(); ++i)
    evidence.push_back(evidence_of(peak_of(mean.row(i)), carriers[i]));
  const Indices rows =
      largest(evidence, evidence.size(),
              indices_where(evidence.size(), [&](Index i) { return evidence[i] >= min_evidence; }));
  return effect_graph(mean.select_rows(rows), pick(alterations, rows), ensemble.inputs.size());
}

Graph graph_of(const Ensemble& ensemble, std::span<const Archive> models, const GraphOptions& options) {
  const CausalGraph whole = options.reading == Reading::weights
                                ? weight_graph(models.front(), options.cut.least())
                                : graph_of_effects(ensemble, models, options.min_evidence);
  Graph found{.threshold = options.cut.threshold_for(whole, ensemble.chosen, options.reading)};
  found.graph = whole.cut(ensemble.chosen, found.threshold);
  found.labels = found.graph.labels();
  return found;
}

/// `called` has each pair once for every model that calls it.
std::vector<Support::Call> tally_calls(const std::vector<Pair>& in_graph, std::vector<Pair> called) {
  std::ranges::sort(called);
  std::vector<Pair> pairs;
  std::ranges::merge(called, in_graph, std::back_inserter(pairs));
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  const auto models = [&](Index a, Index b) {
    return static_cast<Index>(std::ranges::equal_range(called, Pair(a, b)).size());
  };
  std::vector<Support::Call> calls;
  for (const auto& [a, b] : pairs) {
    calls.push_back({a, b, models(a, b), models(b, a), std::ranges::binary_search(in_graph, Pair(a, b))});
  }
  std::ranges::stable_sort(calls, std::greater(), &Support::Call::models);
  return calls;
}

}  // namespace

double Cut::least() const {
  constexpr double usual_threshold = 0.1;
  return threshold.value_or(edges ? 0 : usual_threshold);
}

double Cut::threshold_for(const CausalGraph& graph, const Indices& alterations, Reading reading) const {
  constexpr std::size_t usual_edges = 300;
  if (!edges && (threshold || reading == Reading::effects)) return least();
  return std::max(least(), graph.threshold_for(alterations, edges.value_or(usual_edges)));
}

Graph read_graph(const Ensemble& ensemble, const GraphOptions& options, Monitor& monitor) {
  Graph found = graph_of(ensemble, ensemble.models, options);
  Indices unlinked = ensemble.chosen;
  std::erase_if(unlinked, [&](Index input) {
    return std::ranges::binary_search(found.graph.edges, input, {}, &CausalGraph::Edge::from);
  });
  monitor.dropped("alterations too weak or too rare to have an edge", pick(ensemble.inputs, unlinked));
  return found;
}

Support find_support(const Graph& graph, const Ensemble& ensemble, const GraphOptions& options) {
  std::vector<Graph> of_models(ensemble.models.size());
  parallel_for(of_models.size(), [&](std::size_t m) {
    of_models[m] = graph_of(ensemble, std::span(ensemble.models).subspan(m, 1), options);
  });
  Support support{Indices(graph.labels.size())};
  std::vector<Pair> called;
  for (const Graph& own : of_models) {
    const std::set<Indices> labels(own.labels.begin(), own.labels.end());
    for (std::size_t h = 0; h < graph.labels.size(); ++h) {
      if (labels.contains(graph.labels[h])) ++support.label_models[h];
    }
    std::ranges::copy(own.graph.upstream_pairs(), std::back_inserter(called));
  }
  support.calls = tally_calls(graph.graph.upstream_pairs(), std::move(called));
  return support;
}

}  // namespace oncoloom::rinn
