#pragma once

#include <functional>
#include <numeric>
#include <vector>

namespace oncoloom::vnn {

template <class T>
[[nodiscard]] std::vector<double> as_doubles(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

template <class A, class B>
[[nodiscard]] double dot(const A& a, const B& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

}  // namespace oncoloom::vnn
