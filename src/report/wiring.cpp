#include "oncoloom/report/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/canvas.hpp"

namespace oncoloom::report {
namespace {

using Kind = Wiring::Kind;

Indices nodes_of(const Wiring& figure, Kind kind) {
  return indices_where(figure.nodes.size(), [&](Index i) { return figure.nodes[i].kind == kind; });
}

/// Spreads `nodes` evenly down a column.
void place(const Indices& nodes, double x, double height, std::vector<Point>& places) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    places[nodes[i]] = {x, 8 + height * (static_cast<double>(i) + 0.5) / static_cast<double>(nodes.size())};
  }
}

/// Each source near the inner nodes that it feeds, so that few edges cross.
Indices sources_in_order(const Wiring& figure, const std::vector<Point>& places) {
  std::vector<double> sums(places.size());
  std::vector<double> pulls(places.size(), 1e-300);
  for (const auto& [from, to, weight] : figure.edges) {
    sums[from] += std::abs(weight) * places[to].y;
    pulls[from] += std::abs(weight);
  }
  Indices sources = nodes_of(figure, Kind::source);
  std::ranges::stable_sort(sources, {}, [&](Index i) { return std::round(sums[i] / pulls[i]); });
  return sources;
}

}  // namespace

std::string svg(const Wiring& figure) {
  constexpr double pitch = 14;
  constexpr double gap = 130;
  constexpr double arcs = 50;
  const Indices inner = nodes_of(figure, Kind::inner);
  const std::size_t rows = std::max(inner.size(), nodes_of(figure, Kind::source).size());
  const double height = pitch * static_cast<double>(rows);
  std::vector<Point> places(figure.nodes.size());
  place(inner, 0, height, places);
  const Indices sources = sources_in_order(figure, places);
  Names names;
  for (const Index i : sources) names.push_back(figure.nodes[i].name);
  const double left = widest(names) + 12;
  place(sources, left, height, places);
  place(inner, left + gap, height, places);

  Canvas canvas;
  double heaviest = 1e-300;
  for (const auto& edge : figure.edges) heaviest = std::max(heaviest, std::abs(edge.weight));
  Indices sinks(places.size());
  for (const auto& [from, to, weight] : figure.edges) {
    const Stroke stroke{colour(weight < 0 ? 1 : 0), 0.4 + 1.4 * std::abs(weight) / heaviest, weight < 0};
    const Point a = places[from];
    const Point b = places[to];
    if (figure.nodes[to].kind == Kind::sink) {
      ++sinks[from];
    } else if (figure.nodes[from].kind == Kind::source) {
      canvas.curve(a, {a.x + gap / 2, a.y}, {b.x - gap / 2, b.y}, b, stroke);
    } else {
      const double bulge = a.x + 18 + (arcs - 8) * std::abs(b.y - a.y) / height;
      canvas.curve(a, {bulge, a.y}, {bulge, b.y}, {b.x + 9, b.y}, stroke);
      canvas.area(std::array<Point, 3>{{{b.x + 4, b.y}, {b.x + 10, b.y - 3}, {b.x + 10, b.y + 3}}},
                  stroke.colour, 1);
    }
  }
  for (const Index i : sources) {
    canvas.circle(places[i], 2.6, ink);
    canvas.text({left - 6, places[i].y}, shortened(figure.nodes[i].name), Anchor::end);
  }
  double width = column_width;
  for (const Index i : inner) {
    std::string caption = figure.nodes[i].name + ": " + shortened(figure.nodes[i].label, 44);
    if (sinks[i] > 0) caption += fmt::format(" → {} gene{}", sinks[i], sinks[i] == 1 ? "" : "s");
    canvas.circle(places[i], 4, colour(2));
    canvas.text({places[i].x + arcs, places[i].y}, caption);
    width = std::max(width, places[i].x + arcs + text_width(caption) + 4);
  }
  return canvas.finish(width, height + 16);
}

std::string dot(const Wiring& figure) {
  constexpr std::array<std::string_view, 3> shapes{"box", "ellipse", "plaintext"};
  std::string text = "digraph {\n  rankdir=LR\n";
  for (std::size_t i = 0; i < figure.nodes.size(); ++i) {
    const auto& [name, kind, label] = figure.nodes[i];
    text += fmt::format("  n{} [shape={}, label=\"{}{}{}\"]\n", i, shapes[static_cast<std::size_t>(kind)],
                        dot_label(name), label.empty() ? "" : "\\n", dot_label(shortened(label, 80)));
  }
  for (const auto& [from, to, weight] : figure.edges) {
    text += fmt::format("  n{} -> n{} [tooltip=\"{:.3g}\"{}]\n", from, to, weight,
                        weight < 0 ? ", style=dashed" : "");
  }
  return text + "}\n";
}

std::string graphml(const Wiring& figure) {
  constexpr std::array<std::string_view, 3> kinds{"source", "inner", "sink"};
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed">
)";
  for (std::size_t i = 0; i < figure.nodes.size(); ++i) {
    const auto& [name, kind, label] = figure.nodes[i];
    text += fmt::format(R"(<node id="n{}"><data key="name">{}</data><data key="kind">{}</data>)"
                        "<data key=\"label\">{}</data></node>\n",
                        i, escaped(name), kinds[static_cast<std::size_t>(kind)],
                        escaped(label.empty() ? name : label));
  }
  for (const auto& [from, to, weight] : figure.edges) {
    text += fmt::format("<edge source=\"n{}\" target=\"n{}\"><data key=\"weight\">{:.6g}</data></edge>\n",
                        from, to, weight);
  }
  return text + "</graph>\n</graphml>\n";
}

}  // namespace oncoloom::report
