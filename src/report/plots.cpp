#include <algorithm>
#include <cmath>
#include <set>

#include "oncoloom/report/figures.hpp"
#include "report/canvas.hpp"

// The figures with two numeric axes.
namespace oncoloom::report {
namespace {

constexpr double left = 66;
constexpr double right = column_width - 22;
constexpr double plot_height = 220;

/// A legend, and two axes below it.
struct Frame {
  Frame(const Names& legend, std::span<const double> xs, std::span<const double> ys, std::string_view x_label,
        std::string_view y_label, double inset = left, std::string_view heading = {})
      : top(12 + draw_legend(canvas, legend, inset) + (heading.empty() ? 0 : row_height)),
        x(xs, inset, right),
        y(ys, top + plot_height, top) {
    if (!heading.empty()) canvas.text({inset, top - row_height + 2}, heading);
    draw_x_axis(canvas, x, y.from(), x_label);
    draw_y_axis(canvas, y, inset, y_label);
  }

  [[nodiscard]] Point at(double x_value, double y_value) const { return {x(x_value), y(y_value)}; }
  [[nodiscard]] double bottom() const { return y.from() + axis_height; }

  Canvas canvas;
  double top;
  Scale x;
  Scale y;
};

Frame frame_for(const std::vector<Series>& all, std::string_view x_label, std::string_view y_label) {
  Names names;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : all) {
    names.push_back(series.name);
    xs.append_range(series.x);
    ys.append_range(series.y);
  }
  return {names, xs, ys, x_label, y_label};
}

/// Whether no eye could tell them apart. A biobank has thousands of steps to a pixel.
bool coincide(Point a, Point b) { return std::abs(a.x - b.x) < 0.4 && std::abs(a.y - b.y) < 0.4; }

/// The corners of a curve that starts at 1 and drops at each step.
std::vector<Point> staircase(const Frame& frame, const KaplanMeier::Curve& curve,
                             double KaplanMeier::Step::* height) {
  std::vector<Point> points{frame.at(0, 1)};
  for (const auto& step : curve.steps) {
    if (coincide(frame.at(step.time, step.*height), points.back())) continue;
    points.push_back({frame.x(step.time), points.back().y});
    if (!std::isnan(step.*height)) points.push_back(frame.at(step.time, step.*height));
  }
  return points;
}

}  // namespace

std::string svg(const Lines& figure) {
  Frame frame = frame_for(figure.series, figure.x_label, figure.y_label);
  for (std::size_t s = 0; s < figure.series.size(); ++s) {
    const Series& series = figure.series[s];
    std::vector<Point> points;
    for (std::size_t i = 0; i < series.x.size(); ++i) points.push_back(frame.at(series.x[i], series.y[i]));
    frame.canvas.polyline(points, {colour(s), 1.5});
    if (points.size() == 1) frame.canvas.circle(points[0], 3, colour(s));
  }
  return frame.canvas.finish(column_width, frame.bottom());
}

std::string svg(const Scatter& figure) {
  Frame frame = frame_for(figure.series, figure.x_label, figure.y_label);
  if (figure.diagonal) {
    const double low = std::max(frame.x.ticks().front(), frame.y.ticks().front());
    const double high = std::min(frame.x.ticks().back(), frame.y.ticks().back());
    if (low < high) frame.canvas.line(frame.at(low, low), frame.at(high, high), {grey, 1, true});
  }
  for (std::size_t s = 0; s < figure.series.size(); ++s) {
    const Series& series = figure.series[s];
    const bool crowded = series.x.size() > 500;
    std::set<std::pair<long, long>> taken;
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const Point point = frame.at(series.x[i], series.y[i]);
      if (std::isnan(point.x + point.y) ||
          !taken.emplace(std::lround(point.x / 2), std::lround(point.y / 2)).second) {
        continue;
      }
      frame.canvas.circle(point, crowded ? 1.8 : 2.6, colour(s), crowded ? 0.5 : 0.75);
    }
  }
  return frame.canvas.finish(column_width, frame.bottom());
}

std::string svg(const Histogram& figure) {
  const Scale x(figure.values, left, right);
  const std::size_t bins = (x.ticks().size() - 1) * (figure.values.size() < 100 ? 2 : 5);
  const double bin_width = (right - left) / static_cast<double>(bins);
  std::vector<double> counts(bins + 1);  // the last stays zero, so that the axis starts there
  for (const double value : figure.values) {
    if (std::isfinite(value)) {
      ++counts[std::min(bins - 1, static_cast<std::size_t>((x(value) - left) / bin_width + 1e-9))];
    }
  }
  Frame frame({}, figure.values, counts, figure.x_label, figure.y_label);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const double start = left + static_cast<double>(bin) * bin_width;
    frame.canvas.rectangle({start + 0.5, frame.y(0) - 0.5},
                           {start + bin_width - 0.5, std::min(frame.y(0) - 0.5, frame.y(counts[bin]))},
                           colour(0));
  }
  return frame.canvas.finish(column_width, frame.bottom());
}

std::string svg(const KaplanMeier& figure) {
  Names names;
  std::vector<double> times{0};
  for (const auto& curve : figure.curves) {
    names.push_back(shortened(curve.name, 14));
    if (!curve.steps.empty()) times.push_back(curve.steps.back().time);
  }
  Frame frame(names, times, std::array{0.0, 1.0}, figure.time_label, figure.label,
              std::max(left, widest(names) + 24), figure.annotation);
  Canvas& canvas = frame.canvas;
  double y = frame.bottom() + 6;
  canvas.text({4, y}, "Number at risk");
  for (std::size_t c = 0; c < figure.curves.size(); ++c) {
    const auto& curve = figure.curves[c];
    std::vector<Point> band = staircase(frame, curve, &KaplanMeier::Step::high);
    const std::vector<Point> lower = staircase(frame, curve, &KaplanMeier::Step::low);
    band.insert(band.end(), lower.rbegin(), lower.rend());
    canvas.area(band, colour(c), 0.13);
    canvas.polyline(staircase(frame, curve, &KaplanMeier::Step::survival), {colour(c), 1.7});
    Point marked{-1, -1};
    for (const auto& step : curve.steps) {
      const Point point = frame.at(step.time, step.survival);
      if (!step.censored || coincide(point, marked)) continue;
      marked = point;
      canvas.line({point.x, point.y - 3}, {point.x, point.y + 3}, {colour(c), 0.8});
    }
    y += row_height - 2;
    canvas.text({4, y}, names[c], Anchor::start, 0, colour(c));
    for (const double tick : frame.x.ticks()) {
      const auto next = std::ranges::lower_bound(curve.steps, tick, {}, &KaplanMeier::Step::time);
      canvas.text({frame.x(tick), y}, std::to_string(next == curve.steps.end() ? 0 : next->at_risk),
                  Anchor::middle);
    }
  }
  return canvas.finish(column_width, y + 12);
}

}  // namespace oncoloom::report
