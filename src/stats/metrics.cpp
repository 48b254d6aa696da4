#include "oncoloom/stats/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::stats {
namespace {

/// Some values less their mean, in a unit in which their squares neither overflow nor vanish.
struct Deviations {
  std::span<const double> values;
  double centre;
  double scale = 1;
  double squares;

  explicit Deviations(std::span<const double> of) : values(of), centre(mean(of)), squares(dot(*this)) {
    if (squares > 1e-100 && squares < 1e100) return;
    scale = 1 / magnitude(values);
    centre *= scale;
    squares = dot(*this);
  }

  double operator[](std::size_t i) const { return values[i] * scale - centre; }
  [[nodiscard]] double dot(const Deviations& other) const {
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += (*this)[i] * other[i];
    return sum;
  }
};

}  // namespace

bool is_constant(std::span<const double> values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

double magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest == 0 ? 1 : std::ldexp(1.0, std::clamp(std::ilogb(largest), -1022, 1022));
}

double mean(std::span<const double> values) {
  if (values.empty()) return not_available;
  const auto count = static_cast<double>(values.size());
  if (const double sum = std::reduce(values.begin(), values.end()); std::isfinite(sum)) return sum / count;
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [&](double sum, double value) { return sum + value / count; });
}

double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return not_available;
  const Deviations deviations(values);
  return std::sqrt(deviations.squares / static_cast<double>(values.size() - 1)) / deviations.scale;
}

std::vector<double> unit_vector(std::span<const double> values) {
  const Deviations deviations(values);
  const double length = is_constant(values) ? not_available : std::sqrt(deviations.squares);
  std::vector<double> unit(values.size());
  for (std::size_t i = 0; i < unit.size(); ++i) unit[i] = deviations[i] / length;
  return unit;
}

double pearson(std::span<const double> x, std::span<const double> y) {
  if (is_constant(x) || is_constant(y)) return not_available;
  const Deviations first(x);
  const Deviations second(y);
  return first.dot(second) / std::sqrt(first.squares * second.squares);
}

}  // namespace oncoloom::stats
