#include "oncoloom/learn/subset.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/bit_matrix.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t cache_bytes = std::size_t{1} << 26;
constexpr std::size_t max_kick = 8;
/// A change must lower the error by this share of it, which is well above rounding.
constexpr double min_gain = 1e-7;

}  // namespace

Subset::Subset(const Gram& gram, std::span<const Index> features)
    : gram_(&gram),
      cache_(std::make_shared<std::unordered_map<Index, SharedColumns>>()),
      residuals_{gram.diagonal(), gram.squared_diagonal()},
      error_(std::reduce(gram.diagonal().begin(), gram.diagonal().end())) {
  for (const double variance : gram.diagonal()) open_.push_back(variance > 0);
  for (const Index feature : features) {
    if (open_[feature]) add(feature);
  }
}

Subset::SharedColumns Subset::columns_of(Index feature) const {
  if (cache_->size() * gram_->features() * 2 * sizeof(double) > cache_bytes) cache_->clear();
  SharedColumns& columns = (*cache_)[feature];
  if (!columns) columns = std::make_shared<const Gram::Columns>(gram_->columns(feature));
  return columns;
}

/// The inverse times the set's own entries of a vector.
std::vector<double> Subset::solve(std::span<const double> per_feature) const {
  std::vector<double> weights(features_.size());
  for (std::size_t i = 0; i < features_.size(); ++i) {
    compute::add_scaled(per_feature[features_[i]], inverse_.row(i), weights);
  }
  return weights;
}

/// v = start - C[:, set] weights. With S for the set, R v = C v - C[:, S] inverse (C v)[S].
Subset::Change Subset::change_of(std::span<const double> weights, const Gram::Columns* start) const {
  Change change{std::vector<double>(gram_->features()), std::vector<double>(gram_->features())};
  const auto add_columns = [&](double factor, const Gram::Columns& columns) {
    compute::add_scaled(factor, columns.row(0), change.v);
    compute::add_scaled(factor, columns.row(1), change.residual_v);
  };
  if (start != nullptr) add_columns(1, *start);
  for (std::size_t i = 0; i < columns_.size(); ++i) add_columns(-weights[i], *columns_[i]);
  const std::vector<double> explained = solve(change.residual_v);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    compute::add_scaled(-explained[i], columns_[i]->row(0), change.residual_v);
  }
  change.error = std::transform_reduce(change.v.begin(), change.v.end(), change.v.begin(), 0.0);
  return change;
}

void Subset::Residuals::apply(const Change& change) {
  for (std::size_t j = 0; j < own.size(); ++j) {
    const double scaled = change.scale * change.v[j];
    own[j] += scaled * change.v[j];
    shared[j] += scaled * (2 * change.residual_v[j] + change.v[j] * change.error);
  }
}

Subset::Change Subset::removal(std::size_t position) const {
  Change change = change_of(inverse_.row(position), nullptr);
  change.scale = 1 / inverse_(position, position);
  change.error *= change.scale;
  return change;
}

void Subset::add(Index feature) {
  SharedColumns columns = columns_of(feature);
  std::vector<double> weights = solve(columns->row(0));
  Change change = change_of(weights, columns.get());
  change.scale = -1 / (std::max(0.0, change.v[feature]) + ridge_penalty);
  change.error *= change.scale;
  residuals_.apply(change);
  error_ += change.error;

  weights.push_back(-1);
  Matrix<double> inverse(weights.size(), weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (i < inverse_.rows()) std::ranges::copy(inverse_.row(i), inverse.row(i).begin());
    compute::add_scaled(-change.scale * weights[i], weights, inverse.row(i));
  }
  inverse_ = std::move(inverse);
  features_.push_back(feature);
  columns_.push_back(std::move(columns));
  open_[feature] = false;
}

void Subset::remove(std::size_t position, const Change& change) {
  residuals_.apply(change);
  error_ += change.error;
  const Indices rest = indices_where(features_.size(), [&](Index i) { return i != position; });
  for (const Index i : rest) {
    compute::add_scaled(-change.scale * inverse_(i, position), inverse_.row(position), inverse_.row(i));
  }
  inverse_ = inverse_.select(rest, rest);
  open_[features_[position]] = true;
  features_ = pick(features_, rest);
  columns_ = pick(columns_, rest);
}

std::pair<Index, double> Subset::best_candidate(const Residuals& residuals) const {
  std::pair<Index, double> best{absent, -1};
  for (Index j = 0; j < open_.size(); ++j) {
    const double gain =
        std::max(0.0, residuals.shared[j]) / (std::max(0.0, residuals.own[j]) + ridge_penalty);
    if (gain > best.second && open_[j]) best = {j, gain};
  }
  return best;
}

void Subset::grow(std::size_t size) {
  while (features_.size() < size) {
    const Index feature = best_candidate(residuals_).first;
    if (feature == absent) return;
    add(feature);
  }
}

void Subset::exchange() {
  std::size_t position = 0;
  for (std::size_t unchanged = 0; unchanged < features_.size(); position %= features_.size()) {
    const Change change = removal(position);
    Residuals without = residuals_;
    without.apply(change);
    const auto [rival, gain] = best_candidate(without);
    const double margin = min_gain * std::abs(error_);
    if (rival != absent && gain > change.error + margin) {
      // The gain came from running sums, so the swap stands only if the error really falls.
      Subset swapped = *this;
      swapped.remove(position, change);
      swapped.add(rival);
      if (swapped.error_ < error_ - margin) {
        *this = std::move(swapped);  // the next feature has moved into this position
        unchanged = 0;
        continue;
      }
    }
    ++unchanged;
    ++position;
  }
}

void Subset::search(std::size_t kicks, Random& random, Monitor& monitor) {
  exchange();
  for (std::size_t kick = 0; kick < kicks; ++kick) {
    monitor.progress("refining", static_cast<double>(kick) / static_cast<double>(kicks));
    Indices outside = indices_where(open_.size(), [&](Index j) { return open_[j]; });
    random.shuffle(outside);
    Subset trial = *this;
    for (std::size_t i = 0; i < std::min({max_kick, (features_.size() + 1) / 2, outside.size()}); ++i) {
      const Index position = random.below(features_.size() - i);
      trial.remove(position, trial.removal(position));
      trial.add(outside[i]);
    }
    trial.exchange();
    if (trial.error_ < error_ - min_gain * std::abs(error_)) *this = std::move(trial);
  }
}

std::vector<double> Subset::importances() const {
  std::vector<double> rises;
  rises.reserve(features_.size());
  for (std::size_t i = 0; i < features_.size(); ++i) rises.push_back(removal(i).error);
  return rises;
}

Matrix<double> Subset::coefficients() const {
  Matrix<double> result(features_.size(), gram_->features());
  for (std::size_t i = 0; i < features_.size(); ++i) {
    for (std::size_t k = 0; k < features_.size(); ++k) {
      compute::add_scaled(inverse_(i, k), columns_[k]->row(0), result.row(i));
    }
  }
  return result;
}

}  // namespace oncoloom::learn
