#include "oncoloom/report/map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "report/canvas.hpp"

namespace oncoloom::report {
namespace {

constexpr double margin = 12;

/// The usual palette, and then darker colours, since neighbouring groups must not look alike.
std::string_view group_colour(std::size_t group) {
  constexpr std::size_t usual = 7;
  constexpr std::array<std::string_view, 7> muted{"#882255", "#999933", "#332288", "#999999",
                                                  "#cc6677", "#117733", "#aa4499"};
  group %= usual + muted.size();
  return group < usual ? colour(group) : muted[group - usual];
}

/// The member nearest to all the others, judged by an even sample of them. A mean could lie between clusters.
Point middle_of(const std::vector<Point>& points) {
  const std::size_t step = 1 + points.size() / 200;
  return std::ranges::min(points, {}, [&](const Point& point) {
    double sum = 0;
    for (std::size_t i = 0; i < points.size(); i += step) {
      sum += std::sqrt(std::hypot(point.x - points[i].x, point.y - points[i].y));
    }
    return sum;
  });
}

/// Draws each name inside the figure, as near to its place as the earlier names allow.
void draw_names(Canvas& canvas, const Names& names, const std::vector<Point>& places,
                const std::vector<std::string_view>& colours) {
  std::vector<std::pair<Point, double>> boxes;  // the centre, and half the width
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double half = text_width(names[i]) / 2 + 1;
    const double height = font_size / 2 + 1;
    Point at{std::clamp(places[i].x, half, std::max(half, column_width - half))};
    for (int attempt = 0; attempt < 9; ++attempt) {
      const int rows = attempt % 2 == 0 ? attempt / 2 : -(attempt + 1) / 2;
      at.y = std::clamp(places[i].y + 2 * height * rows, height, column_width - height);
      if (std::ranges::none_of(boxes, [&](const auto& box) {
            return std::abs(box.first.x - at.x) < box.second + half &&
                   std::abs(box.first.y - at.y) < 2 * height;
          })) {
        break;
      }
    }
    boxes.emplace_back(at, half);
    canvas.rectangle({at.x - half, at.y - height}, {at.x + half, at.y + height}, "#ffffff", colours[i]);
    canvas.text(at, names[i], Anchor::middle);
  }
}

}  // namespace

std::string svg(const Map& figure) {
  Point low{HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL};
  for (const Series& group : figure.groups) {
    for (std::size_t i = 0; i < group.x.size(); ++i) {
      if (!std::isfinite(group.x[i] + group.y[i])) continue;
      low = {std::min(low.x, group.x[i]), std::min(low.y, group.y[i])};
      high = {std::max(high.x, group.x[i]), std::max(high.y, group.y[i])};
    }
  }
  const double scale = (column_width - 2 * margin) / std::max({high.x - low.x, high.y - low.y, 1e-300});
  Canvas canvas;
  Names names;
  std::vector<Point> places;
  std::vector<std::string_view> colours;
  for (std::size_t g = 0; g < figure.groups.size(); ++g) {
    const Series& group = figure.groups[g];
    std::vector<Point> points;
    std::set<std::pair<long, long>> taken;
    for (std::size_t i = 0; i < group.x.size(); ++i) {
      const Point point{column_width / 2 + scale * (group.x[i] - (low.x + high.x) / 2),
                        column_width / 2 - scale * (group.y[i] - (low.y + high.y) / 2)};
      if (!std::isfinite(point.x + point.y)) continue;
      points.push_back(point);
      if (taken.emplace(std::lround(point.x / 2), std::lround(point.y / 2)).second) {
        canvas.circle(point, 2, group_colour(g), 0.6);
      }
    }
    if (points.empty() || group.name.empty()) continue;
    names.push_back(shortened(group.name, 16));
    places.push_back(middle_of(points));
    colours.push_back(group_colour(g));
  }
  draw_names(canvas, names, places, colours);
  return canvas.finish(column_width, column_width);
}

}  // namespace oncoloom::report
