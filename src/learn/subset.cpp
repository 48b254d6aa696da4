#include "oncoloom/learn/subset.hpp"

#include <algorithm>
#include <cmath>

namespace oncoloom::learn {
namespace {

/// A swap must lower the error by this share of it, which is well above rounding.
constexpr double min_gain = 1e-9;
/// With more rounding error than this, the tableau is built afresh.
constexpr double max_drift = 1e-7;

compute::Tableau empty_tableau(const Gram& gram, std::size_t capacity) {
  std::vector<double> own = gram.diagonal();
  std::vector<double> shared = gram.squared_diagonal();
  for (std::size_t j = 0; j < own.size(); ++j) {
    if (own[j] <= 0) shared[j] = -HUGE_VAL;
    own[j] += subset_penalty;
  }
  return {capacity, {own, shared}};
}

}  // namespace

Index most_gainful(compute::Paired<std::span<const double>> residuals) {
  compute::Tableau::Gain best{absent, -HUGE_VAL};
  for (Index j = 0; j < residuals.plain.size(); ++j) {
    const double gain = residuals.squared[j] / std::max(residuals.plain[j], subset_penalty);
    if (gain > best.gain) best = {j, gain};
  }
  return best.feature;
}

Subset::Subset(const Gram& gram, std::size_t capacity, std::span<const Index> features)
    : gram_(&gram), capacity_(capacity), tableau_(empty_tableau(gram, capacity)), error_(gram.trace()) {
  for (std::size_t i = 0; i < features.size(); ++i) pivot(i, features[i]);
}

double Subset::pivot(std::size_t position, Index feature) {
  const Gram::Rows& rows = gram_->dense();
  const auto [gain, drift] =
      tableau_.pivot(feature, {rows.plain.row(feature), rows.squared.row(feature)}, subset_penalty, position);
  error_ -= gain;
  return drift;
}

void Subset::put(std::size_t position, Index feature) {
  if (pivot(position, feature) > max_drift) *this = Subset(*gram_, capacity_, features());
}

std::span<const Subset::Swap> Subset::swaps(std::size_t position, double limit) {
  const double loss = importance(position);
  gains_.clear();
  tableau_.find_gains(position, loss - limit, gains_);
  swaps_.clear();
  for (const auto& [feature, gain] : gains_) swaps_.push_back({feature, loss - gain});
  return swaps_;
}

void Subset::grow() {
  while (features().size() < capacity_) {
    const Index best = most_gainful(tableau_.residuals());
    if (best == absent) return;
    put(features().size(), best);
  }
}

void Subset::exchange() {
  std::size_t position = 0;
  for (std::size_t unchanged = 0; unchanged < features().size();
       position = (position + 1) % features().size()) {
    ++unchanged;
    const double before = error_;
    const double margin = min_gain * std::abs(before);
    const std::span<const Swap> better = swaps(position, -margin);
    if (better.empty()) continue;
    const Index leaving = features()[position];
    put(position, std::ranges::min(better, {}, &Swap::rise).feature);
    // The price came from running sums, so the swap stands only if the error really fell.
    if (error_ < before - margin) {
      unchanged = 1;
    } else {
      put(position, leaving);
    }
  }
}

}  // namespace oncoloom::learn
