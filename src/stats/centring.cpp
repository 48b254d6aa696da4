#include "oncoloom/stats/centring.hpp"

#include <cmath>
#include <numeric>

#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::stats {

Centring centre(std::span<double> values) {
  if (values.empty()) return {};
  const double unit = magnitude(values);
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
