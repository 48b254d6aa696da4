#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/report/figures.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "report/canvas.hpp"

// The figures with a named row for each item.
namespace oncoloom::report {
namespace {

/// Names on the left, one numeric axis below, and room for notes on the right.
struct Rows {
  Rows(const Names& names, std::span<const double> values, std::string_view label, double note_width,
       bool logarithmic = false)
      : count(names.size()),
        width(std::max(column_width, widest(names) + 14 + 150 + note_width)),
        x(values, widest(names) + 14, width - note_width, logarithmic) {
    for (std::size_t i = 0; i < count; ++i) {
      canvas.text({x.from() - 8, y(i)}, shortened(names[i]), Anchor::end);
    }
    draw_x_axis(canvas, x, y(count) - 4, label);
  }

  [[nodiscard]] static double y(std::size_t row) { return 16 + row_height * static_cast<double>(row); }
  void mark(double value) { canvas.line({x(value), 4}, {x(value), y(count) - 4}, {grey, 1, true}); }
  [[nodiscard]] std::string finish() const { return canvas.finish(width, y(count) - 4 + axis_height); }

  Canvas canvas;
  std::size_t count;
  double width;
  Scale x;
};

std::string brief(double value) {
  if (std::isnan(value)) return "NA";
  const bool whole = std::abs(value) < 1e7 && (std::abs(value) >= 99.95 || value == std::floor(value));
  return whole ? fmt::format("{:.0f}", value) : fmt::format("{:#.3g}", value);
}

}  // namespace

std::string svg(const Bars& figure) {
  std::vector<double> range = figure.values;
  range.insert(range.end(), {0, figure.reference.value_or(0)});
  Names notes;
  for (const double value : figure.values) notes.push_back(brief(value));
  Rows rows(figure.names, range, figure.label, std::max(24.0, widest(notes) + 10));
  for (std::size_t i = 0; i < rows.count; ++i) {
    const double end = rows.x(figure.values[i]);
    rows.canvas.rectangle({rows.x(0), Rows::y(i) - 6.5}, {end, Rows::y(i) + 6.5},
                          figure.highlight_first && i > 0 ? grey : colour(0));
    rows.canvas.text({std::fmax(end, rows.x(0)) + 4, Rows::y(i)}, notes[i]);
  }
  if (figure.reference) rows.mark(*figure.reference);
  return rows.finish();
}

std::string svg(const Boxes& figure) {
  std::vector<double> all;
  for (const auto& values : figure.values) all.append_range(values);
  Rows rows(figure.names, all, figure.label, 24);
  for (std::size_t i = 0; i < rows.count; ++i) {
    std::vector<double> values = figure.values[i];
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    const double y = Rows::y(i);
    const double lower = stats::quantile(values, 0.25);
    const double upper = stats::quantile(values, 0.75);
    const double median = rows.x(stats::quantile(values, 0.5));
    double least = lower;
    double most = upper;
    std::map<long, int> outliers;  // by pixel, where more than a few look the same
    for (const double value : values) {
      if (std::max(lower - value, value - upper) > 1.5 * (upper - lower)) {
        if (++outliers[std::lround(rows.x(value))] <= 3)
          rows.canvas.circle({rows.x(value), y}, 1.5, ink, 0.5);
      } else {
        least = std::min(least, value);
        most = std::max(most, value);
      }
    }
    rows.canvas.line({rows.x(least), y}, {rows.x(most), y});
    rows.canvas.rectangle({rows.x(lower), y - 6}, {rows.x(upper), y + 6}, colour(5), ink);
    rows.canvas.line({median, y - 6}, {median, y + 6}, {ink, 2});
  }
  return rows.finish();
}

std::string svg(const Forest& figure) {
  const double no_effect = figure.reference.value_or(figure.ratios ? 1 : 0);
  Names names;
  Names notes;
  std::vector<double> range{no_effect};
  for (const auto& row : figure.rows) {
    names.push_back(row.name);
    notes.push_back(brief(row.estimate) +
                    (std::isnan(row.low) ? "" : fmt::format(" ({}, {})", brief(row.low), brief(row.high))));
    range.insert(range.end(), {row.estimate, row.low, row.high});
  }
  Rows rows(names, range, figure.label, widest(notes) + 18, figure.ratios);
  rows.mark(no_effect);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const auto& row = figure.rows[i];
    rows.canvas.line({rows.x(row.low), Rows::y(i)}, {rows.x(row.high), Rows::y(i)}, {colour(0), 1.5});
    rows.canvas.circle({rows.x(row.estimate), Rows::y(i)}, 3.5, std::isnan(row.low) ? grey : colour(0));
    rows.canvas.text({rows.x.to() + 12, Rows::y(i)}, notes[i]);
  }
  return rows.finish();
}

std::string svg(const Overlap& figure) {
  constexpr std::size_t most_columns = 12;
  constexpr double bar_height = 130;
  std::map<std::string, Indices> sets_of_member;
  for (Index s = 0; s < figure.sets.size(); ++s) {
    for (const auto& member : distinct(figure.sets[s])) sets_of_member[member].push_back(s);
  }
  std::map<Indices, double> counts;
  for (const auto& [member, sets] : sets_of_member) ++counts[sets];
  std::vector<std::pair<Indices, double>> columns(counts.begin(), counts.end());
  std::ranges::stable_sort(columns, std::greater(), &std::pair<Indices, double>::second);
  columns.resize(std::min(columns.size(), most_columns));

  Canvas canvas;
  const double left = std::max(34.0, widest(figure.names) + 14);
  const double base = 22 + bar_height;
  const double pitch =
      std::clamp((column_width - left) / static_cast<double>(columns.size() + 1), 24.0, 44.0);
  const auto row_y = [&](std::size_t set) { return base + 14 + row_height * static_cast<double>(set); };
  canvas.text({11, base - bar_height / 2}, figure.label, Anchor::middle, -90);
  for (std::size_t s = 0; s < figure.names.size(); ++s) {
    canvas.text({left - 8, row_y(s)}, shortened(figure.names[s]), Anchor::end);
  }
  double x = left + pitch / 2;
  for (const auto& [sets, count] : columns) {
    const double top = base - bar_height * count / columns.front().second;
    canvas.rectangle({x - 9, base}, {x + 9, top}, colour(0));
    canvas.text({x, top - 9}, brief(count), Anchor::middle);
    for (std::size_t s = 0; s < figure.sets.size(); ++s) canvas.circle({x, row_y(s)}, 5, faint);
    canvas.line({x, row_y(sets.front())}, {x, row_y(sets.back())}, {ink, 2});
    for (const Index s : sets) canvas.circle({x, row_y(s)}, 5, ink);
    x += pitch;
  }
  return canvas.finish(std::max(column_width, x), row_y(figure.sets.size()));
}

}  // namespace oncoloom::report
