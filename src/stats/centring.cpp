#include "oncoloom/stats/centring.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace oncoloom::stats {

Centring centre(std::span<double> values) {
  if (values.empty()) return {};
  const double largest = std::transform_reduce(
      values.begin(), values.end(), 0.0, [](double a, double b) { return std::max(a, b); },
      [](double value) { return std::abs(value); });
  const double unit = std::ldexp(1.0, std::clamp(std::ilogb(largest), -1000, 1000));
  const double scale = 1 / unit;
  const double origin = values[0] * scale;
  for (double& value : values) value = value * scale - origin;
  const auto count = static_cast<double>(values.size());
  const double offset = std::reduce(values.begin(), values.end()) / count;
  for (double& value : values) value -= offset;
  const double squares = std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
  return {(origin + offset) * unit, std::sqrt(squares / (count - 1)) * unit, unit, squares};
}

}  // namespace oncoloom::stats
