#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/merge.hpp"
#include "oncoloom/core/names.hpp"

/// Figures as standalone SVG. Most are 89 mm wide, a journal's column, with text of about 7 points, and all
/// use Okabe and Ito's colours. Values that are not finite are left out, and any text is safe to pass.
namespace oncoloom::report {

struct Series {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
};

struct Lines {
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
};

struct Scatter {
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;  ///< Points that would overlap are drawn once.
  bool diagonal = false;       ///< Draw y = x.
};

struct Histogram {
  std::string x_label;
  std::string y_label;
  std::vector<double> values;
};

/// Horizontal bars from zero.
struct Bars {
  std::string label;
  Names names;
  std::vector<double> values;
  bool highlight_first = false;  ///< The others are then baselines, in grey.
  std::optional<double> reference;
};

/// Quartiles, with whiskers to the last value within 1.5 interquartile ranges.
struct Boxes {
  std::string label;
  Names names;
  std::vector<std::vector<double>> values;
};

/// Estimates with their intervals. Ratios get a logarithmic axis and a line at 1, the others a line at 0.
struct Forest {
  struct Row {
    std::string name;
    double estimate = 0;
    double low = 0;
    double high = 0;
  };
  std::string label;
  bool ratios = false;
  std::vector<Row> rows;
  std::optional<double> reference;  ///< Where the line goes instead.
};

struct Heatmap {
  std::string label;  ///< Of the colour scale, which diverges if a value is negative.
  Names rows;
  Names columns;  ///< May be empty.
  Matrix<double> values;
  std::vector<Merge> tree;  ///< Lowest first; it orders the rows, and is drawn beside them. May be empty.
};

struct KaplanMeier {
  struct Step {
    double time = 0;
    double survival = 1;
    double low = 1;
    double high = 1;
    Index at_risk = 0;
    bool censored = false;
  };
  struct Curve {
    std::string name;
    std::vector<Step> steps;
  };
  std::string time_label;
  std::string annotation;
  std::vector<Curve> curves;
  std::string label = "Survival";
};

/// An UpSet plot: how many members have each combination of the sets.
struct Overlap {
  std::string label;
  Names names;
  std::vector<Names> sets;
};

struct Graph {
  struct Edge {
    std::string from;
    std::string to;
    bool negative = false;
  };
  /// A hierarchy, which has no cycle, is drawn as an indented tree; any other graph as a circle.
  bool hierarchy = false;
  std::vector<Edge> edges;
};

[[nodiscard]] std::string svg(const Lines& figure);
[[nodiscard]] std::string svg(const Scatter& figure);
[[nodiscard]] std::string svg(const Histogram& figure);
[[nodiscard]] std::string svg(const Bars& figure);
[[nodiscard]] std::string svg(const Boxes& figure);
[[nodiscard]] std::string svg(const Forest& figure);
[[nodiscard]] std::string svg(const Heatmap& figure);
[[nodiscard]] std::string svg(const KaplanMeier& figure);
[[nodiscard]] std::string svg(const Overlap& figure);
[[nodiscard]] std::string svg(const Graph& figure);

/// The graph for Graphviz.
[[nodiscard]] std::string dot(const Graph& figure);

}  // namespace oncoloom::report
