#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/core/names.hpp"

namespace oncoloom::report {

inline constexpr double column_width = 420;  ///< 89 mm, in the units of a drawing.
inline constexpr double font_size = 12;
inline constexpr double row_height = 18;
inline constexpr std::string_view ink = "#222222";
inline constexpr std::string_view grey = "#999999";
inline constexpr std::string_view faint = "#e3e3e3";

/// Okabe and Ito's palette, which repeats.
[[nodiscard]] std::string_view colour(std::size_t i);
/// For HTML and SVG alike.
[[nodiscard]] std::string escaped(std::string_view text);
/// Graphviz reads backslash escapes and HTML entities in a label.
[[nodiscard]] std::string dot_label(std::string_view name);
/// At most `most` characters, with an ellipsis in the middle if some are left out.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t most = 30);
/// A generous estimate, since the reader's fonts are unknown.
[[nodiscard]] double text_width(std::string_view text);
/// Of the widest name, once shortened.
[[nodiscard]] double widest(const Names& names);

struct Point {
  double x = 0;
  double y = 0;
};

enum class Anchor : unsigned char { start, middle, end };

struct Stroke {
  std::string_view colour = ink;
  double width = 1;
  bool dashed = false;
};

/// An SVG drawing, with y downwards. Shapes with a coordinate that is not finite are skipped.
class Canvas {
 public:
  void line(Point from, Point to, const Stroke& stroke = {});
  void polyline(std::span<const Point> points, const Stroke& stroke);
  void curve(Point from, Point control1, Point control2, Point to, const Stroke& stroke);
  void area(std::span<const Point> points, std::string_view fill, double opacity);
  void rectangle(Point corner, Point opposite, std::string_view fill, std::string_view outline = "none");
  void circle(Point centre, double radius, std::string_view fill, double opacity = 1);
  /// Centred vertically on `at`, and turned clockwise by `angle` degrees.
  void text(Point at, std::string_view content, Anchor anchor = Anchor::start, double angle = 0,
            std::string_view fill = ink);

  [[nodiscard]] std::string finish(double width, double height) const;

 private:
  std::string body_;
};

/// Maps values to a stretch of the drawing.
class Scale {
 public:
  /// Covers the finite `values`, widened to round numbers.
  Scale(std::span<const double> values, double from, double to, bool logarithmic = false);

  /// Values outside the range go to its ends; NaN stays NaN.
  double operator()(double value) const;
  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
  [[nodiscard]] double from() const { return from_; }
  [[nodiscard]] double to() const { return to_; }

 private:
  std::vector<double> ticks_;
  double from_;
  double to_;
  bool logarithmic_;
};

[[nodiscard]] std::string tick_label(double value);
/// An axis takes this much room below its line.
inline constexpr double axis_height = 44;
void draw_x_axis(Canvas& canvas, const Scale& scale, double y, std::string_view label);
void draw_y_axis(Canvas& canvas, const Scale& scale, double x, std::string_view label);
/// Lays the entries out from the top left of a column, and returns the height they took. One needs no legend.
double draw_legend(Canvas& canvas, const Names& names, double left);

}  // namespace oncoloom::report
