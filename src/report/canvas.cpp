#include "report/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace oncoloom::report {
namespace {

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::string coordinates(std::span<const Point> points) {
  std::string text;
  for (const Point point : points) {
    if (is_finite(point)) text += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  }
  return text;
}

std::string attributes(const Stroke& stroke) {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="{}"{})", stroke.colour, stroke.width,
                     stroke.dashed ? R"( stroke-dasharray="4 3")" : "");
}

std::vector<double> round_ticks(double low, double high, double most_steps) {
  if (high - low <= 1e-9 * std::abs(high)) {
    high += std::max(1.0, std::abs(high)) / 2;
    low -= low == 0 ? 0 : std::max(1.0, std::abs(low)) / 2;
  }
  const double power = std::pow(10, std::floor(std::log10((high - low) / most_steps)));
  double step = power;
  for (const double factor : {2, 5, 10}) {
    if ((high - low) / step > most_steps) step = factor * power;
  }
  std::vector<double> ticks;
  const auto last = std::llround(std::ceil(high / step - 1e-9));
  for (auto i = std::llround(std::floor(low / step + 1e-9)); i <= last; ++i) {
    ticks.push_back(static_cast<double>(i) * step);
  }
  return ticks;
}

/// Powers of 2 over a short range, and of 10 over a long one.
std::vector<double> power_ticks(double low, double high) {
  const double base = high / low > 32 ? 10 : 2;
  const auto first = std::lround(std::floor(std::log(low) / std::log(base)));
  const auto last = std::max(first + 1, std::lround(std::ceil(std::log(high) / std::log(base))));
  const long stride = (last - first + 4) / 5;
  std::vector<double> ticks;
  for (long power = first; power < last + stride; power += stride) ticks.push_back(std::pow(base, power));
  return ticks;
}

}  // namespace

std::string_view colour(std::size_t i) {
  constexpr std::array<std::string_view, 7> palette = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                       "#e69f00", "#56b4e9", "#000000"};
  return palette[i % palette.size()];
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      safe += fmt::format("&#{};", static_cast<int>(c));
    } else {
      safe +=
          static_cast<unsigned char>(c) < ' ' ? ' ' : c;  // XML has no way to write most control characters
    }
  }
  return safe;
}

std::string dot_label(std::string_view name) {
  std::string label;
  for (const char c : escaped(name)) label.append(c == '\\' ? 2 : 1, c);
  return label;
}

std::string shortened(std::string_view text, std::size_t most) {
  const Indices starts = indices_where(text.size(), [&](Index i) { return starts_character(text[i]); });
  if (starts.size() <= most) return std::string(text);
  return fmt::format("{}…{}", text.substr(0, starts[most / 2]),
                     text.substr(starts[starts.size() - (most - 1) / 2]));
}

double text_width(std::string_view text) {
  double ems = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (starts_character(c)) ems += byte >= 0xE0 ? 1 : (c >= 'A' && c <= 'Z') ? 0.73 : 0.57;
  }
  return ems * font_size;
}

double widest(const Names& names) {
  double width = 0;
  for (const auto& name : names) width = std::max(width, text_width(shortened(name)));
  return width;
}

void Canvas::line(Point from, Point to, const Stroke& stroke) {
  if (is_finite(from) && is_finite(to)) polyline(std::array{from, to}, stroke);
}

void Canvas::polyline(std::span<const Point> points, const Stroke& stroke) {
  body_ += fmt::format("<polyline points=\"{}\" {}/>\n", coordinates(points), attributes(stroke));
}

void Canvas::curve(Point from, Point control1, Point control2, Point to, const Stroke& stroke) {
  body_ += fmt::format("<path d=\"M{}C{}\" {}/>\n", coordinates(std::array{from}),
                       coordinates(std::array{control1, control2, to}), attributes(stroke));
}

void Canvas::area(std::span<const Point> points, std::string_view fill, double opacity) {
  body_ += fmt::format("<polygon points=\"{}\" fill=\"{}\" fill-opacity=\"{}\"/>\n", coordinates(points),
                       fill, opacity);
}

void Canvas::rectangle(Point corner, Point opposite, std::string_view fill, std::string_view outline) {
  if (!is_finite(corner) || !is_finite(opposite)) return;
  body_ += fmt::format(
      "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"{}\" stroke=\"{}\"/>\n",
      std::min(corner.x, opposite.x), std::min(corner.y, opposite.y), std::abs(corner.x - opposite.x),
      std::abs(corner.y - opposite.y), fill, outline);
}

void Canvas::circle(Point centre, double radius, std::string_view fill, double opacity) {
  if (!is_finite(centre)) return;
  body_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" fill=\"{}\" fill-opacity=\"{}\"/>\n",
                       centre.x, centre.y, radius, fill, opacity);
}

void Canvas::text(Point at, std::string_view content, Anchor anchor, double angle, std::string_view fill) {
  if (!is_finite(at)) return;
  constexpr std::array<std::string_view, 3> anchors = {"start", "middle", "end"};
  // An offset, and not dominant-baseline, which drawing programs ignore.
  body_ += fmt::format(
      "<text transform=\"translate({:.1f} {:.1f}) rotate({:.0f})\" y=\"4.2\" text-anchor=\"{}\" "
      "fill=\"{}\">{}</text>\n",
      at.x, at.y, angle, anchors[static_cast<std::size_t>(anchor)], fill, escaped(content));
}

std::string Canvas::finish(double width, double height) const {
  constexpr double millimetres = 89 / column_width;
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.1f}mm\" height=\"{1:.1f}mm\" viewBox=\"0 0 "
      "{2:.0f} {3:.0f}\" "
      "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{4}\">\n<rect width=\"{2:.0f}\" "
      "height=\"{3:.0f}\" fill=\"white\"/>\n{5}</svg>\n",
      width * millimetres, height * millimetres, width, height, font_size, body_);
}

Scale::Scale(std::span<const double> values, double from, double to, bool logarithmic)
    : from_(from), to_(to), logarithmic_(logarithmic) {
  std::vector<double> usable;
  // Beyond these bounds the arithmetic of ticks would overflow, so such values go to the ends.
  for (const double value : values) {
    if (std::abs(value) < 1e150 && (!logarithmic || value > 1e-150)) {
      usable.push_back(std::abs(value) < 1e-150 ? 0 : value);
    }
  }
  if (usable.empty()) usable.push_back(1);
  const auto [low, high] = std::ranges::minmax(usable);
  ticks_ = logarithmic ? power_ticks(low, high)
                       : round_ticks(low, high, std::clamp(std::abs(to - from) / 42, 3.0, 6.0));
}

double Scale::operator()(double value) const {
  const auto place = [&](double x) { return logarithmic_ ? std::log(x) : x; };
  const double share = (place(std::clamp(value, ticks_.front(), ticks_.back())) - place(ticks_.front())) /
                       (place(ticks_.back()) - place(ticks_.front()));
  return from_ + share * (to_ - from_);
}

std::string tick_label(double value) { return fmt::format("{:.6g}", value); }

void draw_x_axis(Canvas& canvas, const Scale& scale, double y, std::string_view label) {
  canvas.line({scale.from(), y}, {scale.to(), y});
  for (const double tick : scale.ticks()) {
    canvas.line({scale(tick), y}, {scale(tick), y + 4});
    canvas.text({scale(tick), y + 13}, tick_label(tick), Anchor::middle);
  }
  // A long label slides left, under the rows' names, before it would leave the drawing.
  const std::string shown = shortened(label, 56);
  const double centre = std::min((scale.from() + scale.to()) / 2, scale.to() + 16 - text_width(shown) / 2);
  canvas.text({centre, y + 32}, shown, Anchor::middle);
}

void draw_y_axis(Canvas& canvas, const Scale& scale, double x, std::string_view label) {
  canvas.line({x, scale.from()}, {x, scale.to()});
  for (const double tick : scale.ticks()) {
    canvas.line({x - 4, scale(tick)}, {x, scale(tick)});
    canvas.text({x - 7, scale(tick)}, tick_label(tick), Anchor::end);
  }
  canvas.text({11, (scale.from() + scale.to()) / 2}, shortened(label, 36), Anchor::middle, -90);
}

double draw_legend(Canvas& canvas, const Names& names, double left) {
  if (names.size() < 2) return 0;
  Point at{left, 12};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = shortened(names[i]);
    const double width = 26 + text_width(name);
    if (at.x > left && at.x + width > column_width) at = {left, at.y + row_height};
    canvas.rectangle({at.x, at.y - 5}, {at.x + 10, at.y + 5}, colour(i));
    canvas.text({at.x + 14, at.y}, name);
    at.x += width;
  }
  return at.y + 4;
}

}  // namespace oncoloom::report
