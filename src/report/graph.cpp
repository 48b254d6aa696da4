#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "oncoloom/report/figures.hpp"
#include "report/canvas.hpp"

namespace oncoloom::report {
namespace {

/// The graph by numbers, with its nodes in name order.
struct Numbered {
  explicit Numbered(const Graph& graph) {
    for (const auto& edge : graph.edges) names.insert(names.end(), {edge.from, edge.to});
    names = distinct(std::move(names));
    const NameIndex index(names);
    next.resize(names.size());
    for (const auto& edge : graph.edges) {
      const auto [from, to] = edges.emplace_back(index.find(edge.from), index.find(edge.to));
      next[from].push_back(to);
      if (!graph.hierarchy) next[to].push_back(from);
    }
  }

  /// Depth first, so that linked nodes come together.
  [[nodiscard]] Indices walk() const {
    Indices starts = all_indices(names.size());
    Indices order;
    std::vector<bool> seen(names.size());
    std::ranges::reverse(starts);
    while (!starts.empty()) {
      const Index node = starts.back();
      starts.pop_back();
      if (seen[node]) continue;
      seen[node] = true;
      order.push_back(node);
      starts.insert(starts.end(), next[node].rbegin(), next[node].rend());
    }
    return order;
  }

  Names names;
  std::vector<std::pair<Index, Index>> edges;
  std::vector<Indices> next;
};

Stroke stroke_of(const Graph::Edge& edge) {
  return {edge.negative ? colour(1) : colour(0), 0.9, edge.negative};
}

/// An indented tree, so that no name overlaps another. A node with several parents is repeated, in grey.
std::string draw_hierarchy(const Numbered& graph) {
  constexpr double indent = 22;
  constexpr double pitch = 14;
  std::vector<bool> has_parent(graph.names.size());
  for (const auto& [from, to] : graph.edges) has_parent[to] = true;
  std::vector<std::pair<Index, Point>> waiting;  // a node, and where its parent is
  for (auto node = static_cast<Index>(has_parent.size()); node-- > 0;) {
    if (!has_parent[node]) waiting.emplace_back(node, Point{10 - indent, not_available});
  }
  Canvas canvas;
  std::vector<bool> drawn(graph.names.size());
  Point extent{column_width, 12};
  for (; !waiting.empty(); extent.y += pitch) {
    const auto [node, parent] = waiting.back();
    waiting.pop_back();
    const Point place{parent.x + indent, extent.y};
    const std::string name = shortened(graph.names[node], 50);
    if (has_parent[node]) {
      canvas.polyline(std::array<Point, 3>{{{parent.x, parent.y + 3}, {parent.x, place.y}, place}},
                      {grey, 0.9});
    }
    canvas.circle(place, 3.2, drawn[node] ? grey : colour(0));
    canvas.text({place.x + 7, place.y}, name, Anchor::start, 0, drawn[node] ? grey : ink);
    extent.x = std::max(extent.x, place.x + 12 + text_width(name));
    if (drawn[node]) continue;
    drawn[node] = true;
    for (const Index child : graph.next[node] | std::views::reverse) waiting.emplace_back(child, place);
  }
  return canvas.finish(extent.x, extent.y);
}

std::string draw_circle(const Numbered& graph, const Graph& figure) {
  const auto count = static_cast<double>(graph.names.size());
  const double margin = widest(graph.names) + 14;
  const double radius = std::max({column_width / 2 - margin, 60.0, 14 * count / (2 * std::numbers::pi)});
  const double centre = radius + margin;
  const auto around = [&](double angle, double distance) {
    return Point{centre + distance * std::cos(angle), centre + distance * std::sin(angle)};
  };
  std::vector<double> angles(graph.names.size());
  double place = 0;
  for (const Index node : graph.walk()) angles[node] = 2 * std::numbers::pi * (place++ / count - 0.25);
  Canvas canvas;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    const double from = angles[graph.edges[e].first];
    const double to = angles[graph.edges[e].second];
    const double pull =
        radius * (0.85 - 0.6 * std::abs(std::sin((from - to) / 2)));  // near neighbours stay near the rim
    canvas.curve(around(from, radius), around(from, pull), around(to, pull), around(to, radius),
                 stroke_of(figure.edges[e]));
  }
  for (std::size_t node = 0; node < angles.size(); ++node) {
    const bool on_left = std::cos(angles[node]) < -1e-9;
    canvas.circle(around(angles[node], radius), 3.2, ink);
    canvas.text(around(angles[node], radius + 7), shortened(graph.names[node]),
                on_left ? Anchor::end : Anchor::start,
                angles[node] * 180 / std::numbers::pi + (on_left ? 180 : 0));
  }
  return canvas.finish(2 * centre, 2 * centre);
}

}  // namespace

std::string svg(const Graph& figure) {
  const Numbered graph(figure);
  return figure.hierarchy ? draw_hierarchy(graph) : draw_circle(graph, figure);
}

std::string dot(const Graph& figure) {
  const Numbered graph(figure);
  std::string text = figure.hierarchy ? "digraph {\n  rankdir=LR\n" : "graph {\n";
  for (std::size_t node = 0; node < graph.names.size(); ++node) {
    text += fmt::format("  n{} [label=\"{}\"]\n", node, dot_label(graph.names[node]));
  }
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    text += fmt::format("  n{} {} n{}{}\n", graph.edges[e].first, figure.hierarchy ? "->" : "--",
                        graph.edges[e].second, figure.edges[e].negative ? " [style=dashed]" : "");
  }
  return text + "}\n";
}

}  // namespace oncoloom::report
