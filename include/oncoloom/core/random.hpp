#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom {

/// A SplitMix64 stream. The distributions are ours because the standard library's differ by vendor.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  /// An independent stream that depends on this one's position and on `identity` alone.
  [[nodiscard]] Random derive(std::string_view identity) const;

  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// In [0, count), for a count below 2^32.
  Index below(std::size_t count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }
  bool chance(double probability) { return uniform() < probability; }
  /// True with probability 1 / (1 + exp(-logit)).
  bool chance_logit(double logit);
  double normal();

  void shuffle(std::span<Index> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }
  [[nodiscard]] Indices permutation(std::size_t count) {
    Indices order = all_indices(count);
    shuffle(order);
    return order;
  }

 private:
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace oncoloom
