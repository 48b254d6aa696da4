#include "oncoloom/learn/elastic_net.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/columns.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

double sum(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

double variance(const auto& values, double mean) {
  const auto squared_gap = [&](double value) { return (value - mean) * (value - mean); };
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), squared_gap) /
         static_cast<double>(values.size());
}

}  // namespace

/// A run of features that are the same for all rows of an owner. While only they change, the descent needs
/// no more than each owner's sum of residuals.
class ElasticNet::Block {
 public:
  Block(std::size_t first_feature, Indices row_owners, std::size_t owner_count)
      : first(first_feature), owners(std::move(row_owners)), counts(owner_count) {
    for (const Index owner : owners) ++counts[owner];
  }
  virtual ~Block() = default;

  [[nodiscard]] virtual double dot(std::size_t j, std::span<const double> sums) const = 0;
  /// What raising coefficient j by `step` does to the sums.
  virtual void subtract(std::size_t j, double step, std::span<double> sums) const = 0;
  /// out(k, first + j) = dot(j, sums.row(k)).
  virtual void dot_all(const Matrix<double>& sums, Matrix<double>& out) const = 0;

  void sum_by_owner(std::span<const double> residuals, std::span<double> sums) const {
    for (std::size_t i = 0; i < owners.size(); ++i) sums[owners[i]] += residuals[i];
  }

  /// A few sweeps over `features`. Returns the most that one step of the first explained.
  double descend(std::span<const Index> features, double l1, double l2, double slack,
                 std::span<double> coefficients, std::span<double> residuals) const {
    constexpr int max_sweeps = 10;
    const auto rows = static_cast<double>(owners.size());
    std::vector<double> before(counts.size());
    sum_by_owner(residuals, before);
    std::vector<double> sums = before;
    double mean = sum(sums) / rows;
    const auto sweep = [&] {
      double most = 0;
      for (const Index feature : features) {
        const std::size_t j = feature - first;
        const double pull = dot(j, sums) / rows - means[j] * mean + variances[j] * coefficients[feature];
        const double next = std::copysign(std::max(std::abs(pull) - l1, 0.0), pull) / (variances[j] + l2);
        const double step = next - std::exchange(coefficients[feature], next);
        if (step == 0) continue;
        subtract(j, step, sums);
        mean -= step * means[j];
        most = std::max(most, variances[j] * step * step);
      }
      return most;
    };
    const double explained = sweep();
    for (int sweeps = 1; explained > slack && sweeps < max_sweeps && sweep() > slack;) ++sweeps;
    for (std::size_t c = 0; c < sums.size(); ++c) sums[c] = (sums[c] - before[c]) / std::max(counts[c], 1.0);
    for (std::size_t i = 0; i < owners.size(); ++i) residuals[i] += sums[owners[i]];
    return explained;
  }

  std::size_t first;
  Indices owners;
  std::vector<double> counts;  ///< Of each owner's rows.
  std::vector<double> means;   ///< Of each feature.
  std::vector<double> variances;
};

class ElasticNet::DenseColumns : public Block {
 public:
  DenseColumns(const Matrix<float>& x)
      : Block(0, all_indices(x.rows()), x.rows()), tiles_((x.cols() + tile - 1) / tile) {
    means.resize(x.cols());
    variances.resize(x.cols());
    const Indices cols = all_indices(x.cols());
    parallel_for(tiles_.size(), [&](std::size_t t) {
      const auto some = std::span(cols).subspan(t * tile, std::min(tile, x.cols() - t * tile));
      tiles_[t] = x.select(owners, some).transposed();
      for (const Index j : some) {
        means[j] = compute::dot_column(column(j), counts) / static_cast<double>(x.rows());
        variances[j] = variance(column(j), means[j]);
      }
    });
  }

  [[nodiscard]] double dot(std::size_t j, std::span<const double> sums) const override {
    return compute::dot_column(column(j), sums);
  }
  void subtract(std::size_t j, double step, std::span<double> sums) const override {
    compute::add_column(-step, column(j), sums);
  }
  void dot_all(const Matrix<double>& sums, Matrix<double>& out) const override {
    parallel_for(tiles_.size(), [&](std::size_t t) {
      Matrix<double> part(sums.rows(), tiles_[t].rows());
      compute::dot_rows(tiles_[t], sums, part);
      for (std::size_t k = 0; k < sums.rows(); ++k) std::ranges::copy(part.row(k), &out(k, t * tile));
    });
  }

 private:
  /// Features that stay in the cache while every outcome's residual passes.
  static constexpr std::size_t tile = 16;

  [[nodiscard]] std::span<const float> column(std::size_t j) const { return tiles_[j / tile].row(j % tile); }

  std::vector<Matrix<float>> tiles_;
};

class ElasticNet::BitColumns : public Block {
 public:
  BitColumns(std::size_t first_feature, const BitBlock& block)
      : Block(first_feature, block.owners, block.bits->rows()),
        carriers_(list_ones(block.bits->transposed())) {
    for (Indices& carriers : carriers_) {
      std::erase_if(carriers, [&](Index owner) { return counts[owner] == 0; });
      means.push_back(sum(pick(counts, carriers)) / static_cast<double>(owners.size()));
      variances.push_back(means.back() * (1 - means.back()));
    }
  }

  [[nodiscard]] double dot(std::size_t j, std::span<const double> sums) const override {
    double total = 0;
    for (const Index owner : carriers_[j]) total += sums[owner];
    return total;
  }
  void subtract(std::size_t j, double step, std::span<double> sums) const override {
    for (const Index owner : carriers_[j]) sums[owner] -= step * counts[owner];
  }
  void dot_all(const Matrix<double>& sums, Matrix<double>& out) const override {
    for (std::size_t k = 0; k < sums.rows(); ++k) {
      for (std::size_t j = 0; j < carriers_.size(); ++j) out(k, first + j) = dot(j, sums.row(k));
    }
  }

 private:
  std::vector<Indices> carriers_;
};

ElasticNet::ElasticNet(const Predictors& x, const Matrix<double>& outcomes, const ElasticNetOptions& options)
    : options_(options),
      residuals_(outcomes),
      gradients_(outcomes.rows(), x.cols()),
      model_{Matrix<double>(outcomes.rows(), x.cols()), std::vector<double>(outcomes.rows())} {
  if (x.rows() == 0) throw InputError("an elastic net needs at least one training row");
  if (x.dense() != nullptr) blocks_.push_back(std::make_unique<DenseColumns>(*x.dense()));
  for (const BitBlock& block : x.blocks()) {
    blocks_.push_back(std::make_unique<BitColumns>(variances_.size(), block));
    variances_.resize(variances_.size() + block.bits->cols());
  }
  variances_.resize(x.cols());
  for (const auto& block : blocks_) std::ranges::copy(block->variances, variances_.data() + block->first);
  update_gradients();
  for (std::size_t k = 0; k < outcomes.rows(); ++k) {
    slack_.push_back(options.tolerance * variance(outcomes.row(k), model_.intercepts[k]));
  }
  for (const double gradient : gradients_.flat()) {
    largest_penalty_ = std::max(largest_penalty_, std::abs(gradient) / options.l1_share);
  }
}

ElasticNet::~ElasticNet() = default;

void ElasticNet::update_gradients() {
  const auto rows = static_cast<double>(residuals_.cols());
  for (std::size_t k = 0; k < residuals_.rows(); ++k) model_.intercepts[k] = sum(residuals_.row(k)) / rows;
  for (const auto& block : blocks_) {
    Matrix<double> sums(residuals_.rows(), block->counts.size());
    for (std::size_t k = 0; k < sums.rows(); ++k) {
      block->sum_by_owner(residuals_.row(k), sums.row(k));
      compute::add_scaled(-model_.intercepts[k], block->counts, sums.row(k));
    }
    for (double& value : sums.flat()) value /= rows;
    block->dot_all(sums, gradients_);
  }
}

/// The features in the model, and as many again of those that would gain most by entering.
Indices ElasticNet::working_set(std::size_t outcome, double l1, bool& grew) const {
  constexpr std::size_t fewest_new = 64;
  Indices features;
  std::vector<std::pair<double, Index>> gains;
  for (Index j = 0; j < variances_.size(); ++j) {
    const double excess = std::abs(gradients_(outcome, j)) - l1;
    if (model_.coefficients(outcome, j) != 0) {
      features.push_back(j);
    } else if (excess > 0 && variances_[j] > 0) {
      gains.emplace_back(excess * excess / variances_[j], j);
    }
  }
  std::ranges::stable_sort(gains, std::greater(), &std::pair<double, Index>::first);
  grew = !gains.empty() && gains.front().first > slack_[outcome];
  gains.resize(std::min(gains.size(), std::max(fewest_new, features.size())));
  for (const auto& gain : gains) features.push_back(gain.second);
  std::ranges::sort(features);
  return features;
}

void ElasticNet::descend(std::size_t outcome, const Indices& features, double penalty, Monitor& monitor) {
  constexpr int max_rounds = 1000;
  const double l1 = penalty * options_.l1_share;
  bool moved = true;
  for (int round = 0; moved && round < max_rounds; ++round) {
    monitor.progress("fitting the elastic net", 0);
    moved = false;
    for (const auto& block : blocks_) {
      const std::span own(std::ranges::lower_bound(features, block->first),
                          std::ranges::lower_bound(features, block->first + block->means.size()));
      moved |= block->descend(own, l1, penalty - l1, slack_[outcome], model_.coefficients.row(outcome),
                              residuals_.row(outcome)) > slack_[outcome];
    }
  }
}

const LinearModel& ElasticNet::fit(double penalty, Monitor& monitor) {
  constexpr int max_passes = 100;
  for (int pass = 0; pass < max_passes; ++pass) {
    Indices changed(residuals_.rows());
    parallel_for(changed.size(), [&](std::size_t k) {
      bool grew = false;
      const Indices features = working_set(k, penalty * options_.l1_share, grew);
      if (slack_[k] == 0 || (pass > 0 && !grew)) return;
      descend(k, features, penalty, monitor);
      changed[k] = 1;
    });
    if (std::ranges::count(changed, 1) == 0) break;
    update_gradients();
  }
  return model_;
}

Matrix<double> LinearModel::predict(const Predictors& x) const {
  Matrix<double> predicted(x.rows(), intercepts.size());
  for (std::size_t k = 0; k < intercepts.size(); ++k) {
    std::span<const double> weights = coefficients.row(k);
    for (std::size_t i = 0; i < x.rows(); ++i) {
      predicted(i, k) = intercepts[k] + (x.dense() ? compute::dot_column(x.dense()->row(i), weights) : 0);
    }
    for (const BitBlock& block : x.blocks()) {
      std::vector<double> parts(block.bits->rows());
      for (std::size_t c = 0; c < parts.size(); ++c) {
        for_each_one(block.bits->row(c), [&](Index j) { parts[c] += weights[j]; });
      }
      for (std::size_t i = 0; i < x.rows(); ++i) predicted(i, k) += parts[block.owners[i]];
      weights = weights.subspan(block.bits->cols());
    }
  }
  return predicted;
}

}  // namespace oncoloom::learn
