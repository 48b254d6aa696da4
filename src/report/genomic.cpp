#include "oncoloom/report/genomic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "report/canvas.hpp"

namespace oncoloom::report {
namespace {

constexpr double left = 56;
constexpr double plot_height = 200;

/// A p-value that underflowed to zero stays on the axis.
double minus_log(double p) { return -std::log10(std::max(p, 1e-300)); }

/// Lays the chromosomes side by side, each as wide as the stretch that its tests cover, but wide enough for
/// its name.
class GenomeAxis {
 public:
  GenomeAxis(const Manhattan& figure, double from, double to) : parts_(figure.chromosomes.size()) {
    for (const auto& test : figure.tests) {
      Part& part = parts_[test.chromosome];
      part.first = std::fmin(part.first, static_cast<double>(test.position));
      part.last = std::fmax(part.last, static_cast<double>(test.position));
    }
    const auto length = [](const Part& part) { return std::fmax(1.0, part.last - part.first); };
    const double all = std::transform_reduce(parts_.begin(), parts_.end(), 0.0, std::plus(), length);
    const auto count = static_cast<double>(parts_.size());
    const double least = std::min(20.0, (to - from) / count);
    for (Part& part : parts_) {
      part.start = from;
      part.width = least + (to - parts_.front().start - least * count) * length(part) / all;
      from += part.width;
    }
  }

  double operator()(const Manhattan::Test& test) const {
    const Part& part = parts_[test.chromosome];
    const double share =
        (static_cast<double>(test.position) - part.first + 0.5) / (part.last - part.first + 1);
    return part.start + part.width * std::lerp(0.15, 0.85, share);
  }

  void draw(Canvas& canvas, const Names& names, double y) const {
    double free_from = 0;
    for (std::size_t c = 0; c < parts_.size(); ++c) {
      const Part& part = parts_[c];
      canvas.line({part.start, y}, {part.start + part.width, y});
      canvas.line({part.start + part.width, y}, {part.start + part.width, y + 4});
      const std::string name = shortened(names[c], 12);
      const double centre = part.start + part.width / 2;
      if (centre - text_width(name) / 2 < free_from) continue;
      canvas.text({centre, y + 13}, name, Anchor::middle);
      free_from = centre + text_width(name) / 2;
    }
  }

 private:
  struct Part {
    double first = not_available;
    double last = not_available;
    double start = 0;
    double width = 0;
  };
  std::vector<Part> parts_;
};

/// Writes the names of the leading significant tests, leaving out any that would overlap.
void name_peaks(Canvas& canvas, const Manhattan& figure, const GenomeAxis& x, const Scale& y, double width) {
  constexpr std::size_t most = 12;
  Indices peaks = indices_where(figure.tests.size(), [&](Index i) { return figure.tests[i].significant; });
  std::ranges::stable_sort(peaks, {}, [&](Index i) { return figure.tests[i].p; });
  std::set<Index> named;
  std::vector<std::pair<Point, double>> written;
  for (const Index i : peaks) {
    const auto& test = figure.tests[i];
    if (written.size() == most || !named.insert(test.name).second) continue;
    const std::string name = shortened(figure.names[test.name], 16);
    const double reach = text_width(name) / 2;
    const Point at{std::clamp(x(test), left + reach + 2, width - reach), y(minus_log(test.p)) - 11};
    if (std::ranges::any_of(written, [&](const auto& other) {
          return std::abs(other.first.x - at.x) < reach + other.second &&
                 std::abs(other.first.y - at.y) < font_size;
        })) {
      continue;
    }
    canvas.text(at, name, Anchor::middle);
    written.emplace_back(at, reach);
  }
}

/// A cluster while a tree is drawn.
struct Branch {
  Indices leaves;
  Point tip;
  Index cluster = absent;  ///< That all its leaves share.
};

/// Replays the merges, calling join(first, second, height) before the second enters the first.
template <class Join>
Indices replay(const Dendrogram& figure, std::vector<Branch> branches, Join join) {
  Indices branch_of = all_indices(branches.size());
  for (const auto& merge : figure.tree) {
    Index kept = branch_of[merge.first];
    Index freed = branch_of[merge.second];
    if (branches[kept].leaves.size() < branches[freed].leaves.size()) std::swap(kept, freed);
    join(branches[kept], branches[freed], merge.height);
    for (const Index leaf : std::exchange(branches[freed].leaves, {})) {
      branch_of[leaf] = kept;
      branches[kept].leaves.push_back(leaf);
    }
  }
  return figure.tree.empty() ? branch_of : branches[branch_of[0]].leaves;
}

}  // namespace

std::string svg(const QuantilePlot& figure) {
  constexpr std::size_t drawn_in_full = 300;  // beyond these, ever fewer points are enough
  Scatter plot{"Expected −log10 p", figure.label, {}, true};
  for (std::size_t s = 0; s < figure.p.size(); ++s) {
    std::vector<double> p = figure.p[s];
    std::erase_if(p, [](double value) { return std::isnan(value); });
    std::ranges::sort(p);
    Series& series = plot.series.emplace_back(Series{figure.names[s]});
    for (std::size_t i = 0; i < p.size(); i += 1 + i / drawn_in_full) {
      series.x.push_back(minus_log((static_cast<double>(i) + 0.5) / static_cast<double>(p.size())));
      series.y.push_back(minus_log(p[i]));
    }
  }
  return svg(plot);
}

std::string svg(const Manhattan& figure) {
  constexpr double width = 2 * column_width;
  constexpr double top = 24;
  std::array range{0.0, 1.0};
  for (const auto& test : figure.tests) range[1] = std::fmax(range[1], minus_log(test.p));
  const Scale y(range, top + plot_height, top);
  const GenomeAxis x(figure, left, width - 10);
  Canvas canvas;
  for (const bool significant : {false, true}) {
    std::set<std::pair<long, long>> taken;
    for (const auto& test : figure.tests) {
      const Point point{x(test), y(minus_log(test.p))};
      if (test.significant != significant || std::isnan(point.y) ||
          !taken.emplace(std::lround(point.x / 3), std::lround(point.y / 3)).second) {
        continue;
      }
      canvas.circle(point, 2.2, significant ? colour(1) : test.chromosome % 2 == 0 ? colour(0) : grey, 0.8);
    }
  }
  name_peaks(canvas, figure, x, y, width);
  draw_y_axis(canvas, y, left, figure.label);
  x.draw(canvas, figure.chromosomes, y.from());
  canvas.text({(left + width) / 2, y.from() + 32}, "Chromosome", Anchor::middle);
  return canvas.finish(width, y.from() + axis_height);
}

std::string svg(const Dendrogram& figure) {
  const auto count = static_cast<double>(figure.leaves.size());
  const bool named = count <= 60;
  const double width = named ? std::max(column_width, left + 10 + 13 * count) : column_width;
  const double pitch = (width - 10 - left) / count;
  const Scale y(std::array{0.0, figure.tree.empty() ? 1 : figure.tree.back().height}, 12 + plot_height, 12);
  std::vector<Branch> branches;
  for (Index leaf = 0; leaf < figure.leaves.size(); ++leaf) {
    branches.push_back({{leaf}, {0, y.from()}, figure.clusters[leaf]});
  }
  const Indices order = replay(figure, branches, [](Branch&, const Branch&, double) {});

  Canvas canvas;
  for (std::size_t i = 0, run = 0; i < order.size(); ++i) {
    const auto edge = [&](std::size_t leaves) { return left + 4 + pitch * static_cast<double>(leaves); };
    Branch& leaf = branches[order[i]];
    leaf.tip.x = edge(i) + pitch / 2;
    if (named) canvas.text({leaf.tip.x, y.from() + 14}, shortened(figure.leaves[order[i]]), Anchor::end, -90);
    if (i + 1 < order.size() && figure.clusters[order[i + 1]] == leaf.cluster) continue;
    canvas.rectangle({edge(run), y.from() + 3}, {edge(i + 1), y.from() + 10}, colour(leaf.cluster));
    run = i + 1;
  }
  replay(figure, branches, [&](Branch& first, const Branch& second, double height) {
    const Point a = first.tip;
    const Point b = second.tip;
    if (first.cluster != second.cluster) first.cluster = absent;
    first.tip = {(a.x + b.x) / 2, y(height)};
    if (std::abs(a.x - b.x) < 0.5 && y.from() - y(height) < 2) return;  // too small to see
    canvas.polyline(std::array<Point, 4>{a, {a.x, y(height)}, {b.x, y(height)}, b},
                    {first.cluster == absent ? ink : colour(first.cluster), 0.9});
  });
  draw_y_axis(canvas, y, left, figure.label);
  return canvas.finish(width, y.from() + 20 + (named ? widest(figure.leaves) : 0));
}

}  // namespace oncoloom::report
