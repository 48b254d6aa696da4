#include "oncoloom/rinn/recovery.hpp"

#include <fmt/format.h>

#include <set>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/overlap.hpp"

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
    order.append_range(ready);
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

/// A graph's hidden nodes, of which those with the same label are of one kind.
struct Kinds {
  std::vector<Indices> labels;  ///< By kind, in order.
  Indices of_node;

  explicit Kinds(const std::vector<Indices>& of_nodes) {
    const std::set<Indices> sorted(of_nodes.begin(), of_nodes.end());
    labels.assign_range(sorted);
    for (const Indices& label : of_nodes) {
      of_node.push_back(static_cast<Index>(std::ranges::lower_bound(labels, label) - labels.begin()));
    }
  }
};

/// For each found kind, the true one that it stands for, or a number of its own above all those.
Indices matched(const Kinds& found, const Kinds& planted) {
  std::vector<std::tuple<double, Index, Index>> pairs;
  for (Index a = 0; a < found.labels.size(); ++a) {
    for (Index b = 0; b < planted.labels.size(); ++b) {
      const std::size_t sizes = found.labels[a].size() + planted.labels[b].size();
      const std::size_t shared = count_shared(found.labels[a], planted.labels[b]);
      if (3 * shared > sizes)
        pairs.emplace_back(static_cast<double>(shared) / static_cast<double>(sizes - shared), a, b);
    }
  }
  std::ranges::sort(pairs, std::greater());
  std::vector<bool> taken(planted.labels.size());
  Indices stands_for = all_indices(found.labels.size());
  for (Index& own : stands_for) own += static_cast<Index>(taken.size());
  for (const auto& [jaccard, a, b] : pairs) {
    if (stands_for[a] < taken.size() || taken[b]) continue;
    stands_for[a] = b;
    taken[b] = true;
  }
  return stands_for;
}

/// An end of an edge: an input or output by its position, or a hidden node by its kind.
struct End {
  bool is_hidden;
  Index number;
  friend auto operator<=>(const End&, const End&) = default;
};

std::set<std::pair<End, End>> contracted(const CausalGraph& graph, const Indices& kinds) {
  const auto end_of = [&](Index node) {
    if (graph.is_input(node)) return End{false, node};
    const std::size_t after_inputs = node - graph.inputs;
    return graph.is_output(node) ? End{false, static_cast<Index>(after_inputs - kinds.size())}
                                 : End{true, kinds[after_inputs]};
  };
  std::set<std::pair<End, End>> edges;
  for (const auto& edge : graph.edges) {
    const End from = end_of(edge.from);
    const End to = end_of(edge.to);
    if (!from.is_hidden || from != to) edges.emplace(from, to);
  }
  return edges;
}

}  // namespace

Recovery score_recovery(const CausalGraph& graph, const io::EdgeList& truth, const Ensemble& ensemble) {
  const CausalGraph planted = true_graph(truth, ensemble);
  const Kinds true_kinds(planted.labels());
  const Kinds found_kinds(graph.labels());
  const Indices kinds = pick(matched(found_kinds, true_kinds), found_kinds.of_node);
  Recovery recovery;
  for (const Index kind : kinds) {
    const auto same = std::ranges::find(true_kinds.of_node, kind);
    recovery.true_nodes.push_back(
        same == true_kinds.of_node.end() ? "" : planted.hidden[same - true_kinds.of_node.begin()]);
  }
  const auto count = [&](const std::pair<End, End>& edge, std::size_t Recovery::Count::* field) {
    Recovery::Count& of_kind = !edge.first.is_hidden    ? recovery.from_inputs
                               : !edge.second.is_hidden ? recovery.to_outputs
                                                        : recovery.among_hidden;
    ++(of_kind.*field);
    ++(recovery.all.*field);
  };
  const auto true_edges = contracted(planted, true_kinds.of_node);
  for (const auto& edge : true_edges) count(edge, &Recovery::Count::planted);
  for (const auto& edge : contracted(graph, kinds)) {
    count(edge, &Recovery::Count::found);
    if (true_edges.contains(edge)) count(edge, &Recovery::Count::correct);
  }
  return recovery;
}

}  // namespace oncoloom::rinn
