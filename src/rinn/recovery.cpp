#include "oncoloom/rinn/recovery.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "oncoloom/core/error.hpp"

namespace oncoloom::rinn {
namespace {

/// The hidden nodes, each after those that lead to it.
Names hidden_in_order(const io::EdgeList& truth, const Ensemble& ensemble) {
  const Names not_inputs = distinct(missing_from(truth.from, ensemble.inputs));
  const Names not_outputs = distinct(missing_from(truth.to, ensemble.outputs));
  Names unknown = missing_from(not_inputs, not_outputs);
  std::ranges::copy(missing_from(not_outputs, not_inputs), std::back_inserter(unknown));
  if (!unknown.empty()) {
    throw InputError(
        fmt::format("{}: the model has no alteration or gene named {}", truth.source, preview(unknown)),
        "edges lead from alterations, through hidden nodes, to genes");
  }
  Names order;
  for (Names waiting = not_inputs; !waiting.empty(); waiting = missing_from(waiting, order)) {
    const Indices parents = NameIndex(waiting).find(truth.from);
    const Names ready = missing_from(
        waiting,
        pick(truth.to, indices_where(parents.size(), [&](Index e) { return parents[e] != absent; })));
    if (ready.empty())
      throw InputError(fmt::format("{}: a cycle runs among {}", truth.source, preview(waiting)));
    order.insert(order.end(), ready.begin(), ready.end());
  }
  return order;
}

CausalGraph true_graph(const io::EdgeList& truth, const Ensemble& ensemble) {
  CausalGraph graph{ensemble.inputs.size(), hidden_in_order(truth, ensemble)};
  const NameIndex inputs(ensemble.inputs);
  const NameIndex hidden(graph.hidden);
  const NameIndex outputs(ensemble.outputs);
  const auto number = [&](const std::string& name, const NameIndex& others, std::size_t first_other) {
    const Index node = hidden.find(name);
    return static_cast<Index>(node != absent ? graph.inputs + node : first_other + others.find(name));
  };
  for (std::size_t e = 0; e < truth.from.size(); ++e) {
    graph.edges.push_back({number(truth.from[e], inputs, 0),
                           number(truth.to[e], outputs, graph.inputs + graph.hidden.size()), 1});
  }
  std::ranges::sort(graph.edges, {}, &CausalGraph::Edge::from);
  return graph.cut(ensemble.chosen, 0);
}

double jaccard(const Indices& a, const Indices& b) {
  Indices shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return shared.empty()
             ? 0
             : static_cast<double>(shared.size()) / static_cast<double>(a.size() + b.size() - shared.size());
}

/// Gives the found labels that stand for a true one that one's place.
std::vector<Indices> matched(std::vector<Indices> labels, const std::vector<Indices>& true_labels) {
  std::set<std::tuple<double, Indices, Indices>, std::greater<>> pairs;
  for (const Indices& label : labels) {
    for (const Indices& other : true_labels) {
      if (const double index = jaccard(label, other); index > 0.5) pairs.emplace(index, label, other);
    }
  }
  std::map<Indices, Indices> stands_for;
  std::set<Indices> taken;
  for (const auto& [index, label, other] : pairs) {
    if (!stands_for.contains(label) && taken.insert(other).second) stands_for[label] = other;
  }
  for (Indices& label : labels) {
    if (const auto found = stands_for.find(label); found != stands_for.end()) label = found->second;
  }
  return labels;
}

/// An end of an edge: an input or output by its position, or a hidden node by its label.
using End = std::pair<Index, Indices>;

std::set<std::pair<End, End>> contracted(const CausalGraph& graph, const std::vector<Indices>& labels) {
  const auto end_of = [&](Index node) {
    if (graph.is_input(node)) return End{node, {}};
    const auto after_inputs = static_cast<Index>(node - graph.inputs);
    return graph.is_output(node) ? End(after_inputs - labels.size(), {}) : End{absent, labels[after_inputs]};
  };
  std::set<std::pair<End, End>> edges;
  for (const auto& edge : graph.edges) {
    const End from = end_of(edge.from);
    const End to = end_of(edge.to);
    if (from.first != absent || from != to) edges.emplace(from, to);
  }
  return edges;
}

}  // namespace

Recovery score_recovery(const CausalGraph& graph, const io::EdgeList& truth, const Ensemble& ensemble) {
  const CausalGraph planted = true_graph(truth, ensemble);
  const std::vector<Indices> true_labels = planted.labels();
  const std::vector<Indices> labels = matched(graph.labels(), true_labels);
  Recovery recovery;
  for (const Indices& label : labels) {
    const auto same = label.empty() ? true_labels.end() : std::ranges::find(true_labels, label);
    recovery.true_nodes.push_back(same == true_labels.end() ? ""
                                                            : planted.hidden[same - true_labels.begin()]);
  }
  const auto count = [&](const std::pair<End, End>& edge, std::size_t Recovery::Count::* field) {
    Recovery::Count& of_kind = edge.first.first != absent    ? recovery.from_inputs
                               : edge.second.first != absent ? recovery.to_outputs
                                                             : recovery.among_hidden;
    ++(of_kind.*field);
    ++(recovery.all.*field);
  };
  const auto true_edges = contracted(planted, true_labels);
  for (const auto& edge : true_edges) count(edge, &Recovery::Count::planted);
  for (const auto& edge : contracted(graph, labels)) {
    count(edge, &Recovery::Count::found);
    if (true_edges.contains(edge)) count(edge, &Recovery::Count::correct);
  }
  return recovery;
}

}  // namespace oncoloom::rinn
