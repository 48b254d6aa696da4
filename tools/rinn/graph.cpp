#include "oncoloom/rinn/graph.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/report/wiring.hpp"
#include "oncoloom/rinn/recovery.hpp"

namespace oncoloom::rinn {
namespace {

using report::Wiring;

struct Args {
  EnsembleFlags ensemble;
  GraphOptions options;
};

/// The nodes that have an edge, with their names and labels.
Wiring wiring_of(const CausalGraph& graph, const Ensemble& ensemble) {
  const std::size_t first_output = graph.inputs + graph.hidden.size();
  const std::vector<Indices> labels = graph.labels();
  Indices places(first_output + ensemble.outputs.size(), absent);
  for (const auto& edge : graph.edges) places[edge.from] = places[edge.to] = 0;
  Wiring wiring;
  for (Index node = 0; node < places.size(); ++node) {
    if (places[node] == absent) continue;
    places[node] = static_cast<Index>(wiring.nodes.size());
    if (graph.is_input(node)) {
      wiring.nodes.push_back({ensemble.inputs[node], Wiring::Kind::source});
    } else if (graph.is_output(node)) {
      wiring.nodes.push_back({ensemble.outputs[node - first_output], Wiring::Kind::sink});
    } else {
      const std::size_t h = node - graph.inputs;
      wiring.nodes.push_back(
          {graph.hidden[h], Wiring::Kind::inner, listed(pick(ensemble.inputs, labels[h]))});
    }
  }
  for (const auto& edge : graph.edges)
    wiring.edges.push_back({places[edge.from], places[edge.to], edge.weight});
  return wiring;
}

void write_edges(const Wiring& wiring, io::TsvWriter& out) {
  out.row("from", "to", "kind", "weight");
  for (const auto& edge : wiring.edges) {
    const Wiring::Node& from = wiring.nodes[edge.from];
    const Wiring::Node& to = wiring.nodes[edge.to];
    const char* from_hidden = to.kind == Wiring::Kind::sink ? "expression" : "signal";
    out.row(from.name, to.name, from.kind == Wiring::Kind::source ? "alteration" : from_hidden,
            static_cast<float>(edge.weight));
  }
}

void keep_nodes_and_calls(const Graph& found, const Support& support, const Names& true_nodes,
                          const Ensemble& ensemble, cli::Context& context) {
  const auto share = [&](std::size_t models) {
    return static_cast<double>(models) / static_cast<double>(ensemble.models.size());
  };
  context.keep("nodes.tsv", [&](io::TsvWriter& out) {
    out.row("node", "ancestors", "support", "true_node");
    for (std::size_t h = 0; h < found.labels.size(); ++h) {
      if (found.labels[h].empty()) continue;
      out.row(found.graph.hidden[h], listed(pick(ensemble.inputs, found.labels[h])),
              share(support.label_models[h]),
              true_nodes.empty() || true_nodes[h].empty() ? "NA" : true_nodes[h]);
    }
  });
  context.keep("upstream.tsv", [&](io::TsvWriter& out) {
    out.row("upstream", "downstream", "models", "support", "reverse_support", "in_graph");
    for (const Support::Call& call : support.calls) {
      out.row(ensemble.inputs[call.upstream], ensemble.inputs[call.downstream], call.models,
              share(call.models), share(call.reverse_models), call.in_graph);
    }
  });
  context.show("nodes.tsv", "Hidden nodes");
  context.show("upstream.tsv", "Which alteration acts upstream of which");
  context.show("edges.tsv", "Edges");
  const auto agreed =
      std::ranges::count_if(support.calls, [&](const auto& call) { return share(call.models) > 0.5; });
  context.finding(
      fmt::format("At a threshold of {:.3g} the graph has {} edges and {} hidden nodes. Most of the {} "
                  "models agree on {} calls that one alteration acts upstream of another.",
                  found.threshold, found.graph.edges.size(),
                  std::ranges::count_if(found.labels, [](const Indices& label) { return !label.empty(); }),
                  ensemble.models.size(), agreed));
}

void keep_recovery(const Recovery& recovery, cli::Context& context) {
  const Recovery::Count& all = recovery.all;
  context.announce(all.found == 0 || all.planted == 0
                       ? fmt::format("The graph has {} edges, and the true one {}.", all.found, all.planted)
                       : fmt::format("Against the true graph: precision {:.3f}, recall {:.3f}, F1 {:.3f}.",
                                     all.precision(), all.recall(), all.f1()));
  context.keep("recovery.tsv", [&](io::TsvWriter& out) {
    out.row("kind", "found", "planted", "correct", "precision", "recall", "f1");
    for (const auto& [kind, count] : {std::pair{"all", recovery.all},
                                      {"alteration", recovery.from_inputs},
                                      {"signal", recovery.among_hidden},
                                      {"expression", recovery.to_outputs}}) {
      out.row(kind, count.found, count.planted, count.correct, count.precision(), count.recall(), count.f1());
    }
  });
  context.show("recovery.tsv", "Recovery of the true edges");
}

void draw(const Graph& found, const Wiring& wiring, const Ensemble& ensemble, cli::Context& context) {
  constexpr std::size_t most_pathways = 12;
  if (wiring.edges.empty()) return;
  context.figure(
      "graph",
      "Alterations, and the hidden nodes that they reach, each labelled with the alterations above it. "
      "Arcs lead from one node to another, and dashed edges are negative.",
      [&] { return svg(wiring); });
  const SetMembers& pathways = ensemble.pathways;
  if (pathways.names.size() < 2 || pathways.names.size() > most_pathways) return;
  for (std::size_t set = 0; set < pathways.names.size(); ++set) {
    const CausalGraph part = found.graph.cut(pathways.positions[set], found.threshold);
    if (part.edges.empty()) continue;
    context.figure(fmt::format("pathway_{}", set + 1), fmt::format("What {} reaches.", pathways.names[set]),
                   [&] { return svg(wiring_of(part, ensemble)); });
  }
}

}  // namespace

void add_graph(cli::Tool& tool) {
  cli::Command& command = tool.command("graph", "Read models as a causal graph, and print its edges");
  auto& args = command.args<Args>();
  args.ensemble.add_to(command, 10, false);
  command.input("--truth", "Known edges, from and to, to score the graph against");
  command.option("--reading", args.options.reading,
                 cli::Choices<Reading>{{"effects", Reading::effects}, {"weights", Reading::weights}},
                 "From which genes each alteration changes, or an edge for each weight");
  add_cut(command, args.options.cut);
  command.option("--min-evidence", args.options.min_evidence, cli::not_negative,
                 "For effects: the standard errors that an alteration's largest must reach");
  command.paper_preset = [&] { args.options.reading = Reading::weights; };
  command.outputs = {"edges.tsv", "nodes.tsv", "upstream.tsv", "recovery.tsv", "graph.dot", "graph.graphml"};

  command.run = [&](cli::Context& context) {
    const Ensemble ensemble = args.ensemble.read(context);
    std::optional<io::EdgeList> truth;
    if (context.has("--truth")) truth = io::read_edges(context.input("--truth"), context.monitor());
    context.begin();
    const Graph found = read_graph(ensemble, args.options, context.monitor());
    if (found.graph.edges.empty()) context.monitor().warn("no alteration has an edge");
    const Recovery recovery = truth ? score_recovery(found.graph, *truth, ensemble) : Recovery();
    const Wiring wiring = wiring_of(found.graph, ensemble);
    const Support support = context.keeps() ? find_support(found, ensemble, args.options) : Support();
    if (truth) keep_recovery(recovery, context);
    if (context.keeps()) {
      keep_nodes_and_calls(found, support, recovery.true_nodes, ensemble, context);
      draw(found, wiring, ensemble, context);
      context.keep_bytes("graph.dot", dot(wiring));
      context.keep_bytes("graph.graphml", graphml(wiring));
    }
    context.write_main([&](io::TsvWriter& out) { write_edges(wiring, out); });
  };
}

}  // namespace oncoloom::rinn
