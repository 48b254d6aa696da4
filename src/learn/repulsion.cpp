#include "learn/repulsion.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

using compute::Repelled;

/// A cell is opened if its longer side is more than this share of its distance, as in scikit-learn.
constexpr float angle = 0.5F;
constexpr std::size_t calls_between_sorts = 16;
constexpr std::size_t group_level = std::bit_width(Repelled::size) - 1;
/// A cell of this level is opened to its points at once.
constexpr std::size_t leaf_level = 3;
constexpr std::size_t groups_in_a_task = 8;

}  // namespace

Repulsion::Cell Repulsion::Cell::with(const Cell& other) const {
  const float count = mass.count + other.mass.count;
  const float share = other.mass.count / count;
  return {{mass.x + share * (other.mass.x - mass.x), mass.y + share * (other.mass.y - mass.y), count},
          std::min(left, other.left),
          std::max(right, other.right),
          std::min(bottom, other.bottom),
          std::max(top, other.top)};
}

Repulsion::Repulsion(std::size_t points) : order_(all_indices(points)) {
  levels_.emplace_back(points);
  while (levels_.back().size() > 1 || levels_.size() <= group_level)
    levels_.emplace_back((levels_.back().size() + 1) / 2);
}

void Repulsion::sort(const Matrix<float>& points, std::span<Index> part) {
  if (part.size() <= std::size_t{1} << leaf_level) return;
  const auto extent = [&](std::size_t axis) {
    const auto [low, high] = std::ranges::minmax(part, {}, [&](Index i) { return points(axis, i); });
    return points(axis, high) - points(axis, low);
  };
  const std::span<const float> along = points.row(extent(0) > extent(1) ? 0 : 1);
  const std::size_t half = std::bit_floor(part.size() - 1);
  std::ranges::nth_element(part, part.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](Index i) { return along[i]; });
  sort(points, part.first(half));
  sort(points, part.subspan(half));
}

void Repulsion::measure(const Matrix<float>& points) {
  for (std::size_t i = 0; i < order_.size(); ++i) {
    const float x = points(0, order_[i]);
    const float y = points(1, order_[i]);
    levels_[0][i] = {{x, y, 1}, x, x, y, y};
  }
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    const std::vector<Cell>& below = levels_[level - 1];
    for (std::size_t i = 0; i < below.size(); i += 2)
      levels_[level][i / 2] = i + 1 < below.size() ? below[i].with(below[i + 1]) : below[i];
  }
}

void Repulsion::collect(const Cell& target, std::size_t level, std::size_t number,
                        std::vector<compute::Mass>& masses) const {
  if (number >= levels_[level].size()) return;
  const Cell& cell = levels_[level][number];
  const float dx = std::max({target.left - cell.mass.x, cell.mass.x - target.right, 0.0F});
  const float dy = std::max({target.bottom - cell.mass.y, cell.mass.y - target.top, 0.0F});
  const float side = std::max(cell.right - cell.left, cell.top - cell.bottom);
  // The kernel is flat within a distance of about one, so a small enough cell is never opened.
  if (side * side < angle * angle * (dx * dx + dy * dy + 0.25F)) {
    masses.push_back(cell.mass);
  } else if (level > leaf_level) {
    collect(target, level - 1, 2 * number, masses);
    collect(target, level - 1, 2 * number + 1, masses);
  } else {
    for (std::size_t i = number << level; i < std::min(order_.size(), (number + 1) << level); ++i)
      masses.push_back(levels_[0][i].mass);
  }
}

double Repulsion::apply(const Matrix<float>& points, Matrix<float>& pushes) {
  if (calls_++ % calls_between_sorts == 0) sort(points, order_);
  measure(points);
  std::vector<double> sums(levels_[group_level].size());
  parallel_blocks(sums.size(), groups_in_a_task, [&](std::size_t first_group, std::size_t groups) {
    std::vector<compute::Mass> masses;
    for (std::size_t group = first_group; group < first_group + groups; ++group) {
      const std::size_t first = group * Repelled::size;
      const std::span<const Index> members(&order_[first], std::min(Repelled::size, order_.size() - first));
      Repelled repelled;
      for (std::size_t i = 0; i < members.size(); ++i) {
        repelled.x[i] = points(0, members[i]);
        repelled.y[i] = points(1, members[i]);
      }
      masses.clear();
      collect(levels_[group_level][group], levels_.size() - 1, 0, masses);
      compute::repel(masses, repelled);
      double sum = 0;
      for (std::size_t i = 0; i < members.size(); ++i) {
        pushes(0, members[i]) = repelled.push_x[i];
        pushes(1, members[i]) = repelled.push_y[i];
        sum += repelled.kernel[i] - 1;  // less the point itself
      }
      sums[group] = sum;
    }
  });
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace oncoloom::learn
