#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/report/figures.hpp"
#include "report/canvas.hpp"

namespace oncoloom::report {
namespace {

constexpr double cell_height = 14;
constexpr double top = 46;

/// From blue at -1 through white to vermilion at 1.
std::string shade(double level) {
  if (std::isnan(level)) return std::string(faint);
  const std::array<double, 3> full =
      level < 0 ? std::array<double, 3>{0, 114, 178} : std::array<double, 3>{213, 94, 0};
  const auto channel = [&](std::size_t i) {
    return std::lround(std::lerp(255.0, full[i], std::min(1.0, std::abs(level))));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

/// Replays the merges, calling join(first cluster, second cluster, height), where a cluster is its
/// rows in drawing order. Returns the order of all rows.
template <class Join>
Indices replay(const Heatmap& figure, Join join) {
  Indices cluster_of = all_indices(figure.rows.size());
  if (figure.tree.empty()) return cluster_of;
  std::vector<Indices> clusters;
  for (const Index row : cluster_of) clusters.push_back({row});
  for (const auto& merge : figure.tree) {
    Indices& first = clusters[cluster_of[merge.first]];
    const Indices second = std::exchange(clusters[cluster_of[merge.second]], {});
    join(first, second, merge.height);
    for (const Index row : second) cluster_of[row] = cluster_of[merge.first];
    first.append_range(second);
  }
  return clusters[cluster_of[0]];
}

void draw_dendrogram(Canvas& canvas, const Heatmap& figure, const Indices& order, double leaves_x) {
  std::vector<Point> tips(order.size());  // of each cluster, by its first row
  for (std::size_t i = 0; i < order.size(); ++i) {
    tips[order[i]] = {leaves_x, top + cell_height * (static_cast<double>(i) + 0.5)};
  }
  const double highest = std::max(figure.tree.back().height, 1e-300);
  replay(figure, [&](const Indices& first, const Indices& second, double height) {
    const Point a = tips[first[0]];
    const Point b = tips[second[0]];
    const double x = leaves_x - (leaves_x - 6) * height / highest;
    canvas.polyline(std::array<Point, 4>{a, {x, a.y}, {x, b.y}, b}, {ink, 0.8});
    tips[first[0]] = {x, (a.y + b.y) / 2};
  });
}

void draw_key(Canvas& canvas, double left, double low, double high, std::string_view label) {
  constexpr int steps = 40;
  constexpr double step_width = 3;
  for (int i = 0; i < steps; ++i) {
    const double x = left + i * step_width;
    canvas.rectangle({x, 8}, {x + step_width + 0.3, 18},
                     shade(std::lerp(low, high, (i + 0.5) / steps) / high));
  }
  canvas.text({left, 29}, fmt::format("{:.2g}", low));
  canvas.text({left + steps * step_width, 29}, fmt::format("{:.2g}", high), Anchor::end);
  canvas.text({left + steps * step_width + 8, 13}, label);
}

}  // namespace

std::string svg(const Heatmap& figure) {
  const Matrix<double>& values = figure.values;
  double high = 0;
  bool diverges = false;
  for (const double value : values.flat()) {
    if (std::isfinite(value)) high = std::max(high, std::abs(value));
    diverges = diverges || value < 0;
  }
  if (high == 0) high = 1;

  const double left = figure.tree.empty() ? 8 : 56;
  const double margins = left + widest(figure.rows) + 12;
  const auto columns = static_cast<double>(values.cols());
  const double fitting = std::max(200.0, column_width - margins) / std::max(1.0, columns);
  const double cell_width =
      figure.columns.empty() ? std::min(fitting, 30.0) : std::clamp(fitting, cell_height, 30.0);
  Canvas canvas;
  draw_key(canvas, left, diverges ? -high : 0, high, figure.label);
  const Indices order = replay(figure, [](const Indices&, const Indices&, double) {});
  double y = top;
  for (const Index row : order) {
    for (std::size_t j = 0; j < values.cols(); ++j) {
      const double x = left + cell_width * static_cast<double>(j);
      canvas.rectangle({x, y}, {x + cell_width + 0.3, y + cell_height + 0.3}, shade(values(row, j) / high));
    }
    canvas.text({left + cell_width * columns + 5, y + cell_height / 2}, shortened(figure.rows[row]));
    y += cell_height;
  }
  canvas.rectangle({left, top}, {left + cell_width * columns, y}, "none", grey);
  for (std::size_t j = 0; j < figure.columns.size(); ++j) {
    canvas.text({left + cell_width * (static_cast<double>(j) + 0.5), y + 5}, shortened(figure.columns[j]),
                Anchor::end, -90);
  }
  if (!figure.tree.empty()) draw_dendrogram(canvas, figure, order, left - 2);
  return canvas.finish(std::max(column_width, margins + cell_width * columns),
                       y + widest(figure.columns) + 10);
}

}  // namespace oncoloom::report
