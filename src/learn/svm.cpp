#include "oncoloom/learn/svm.hpp"

#include <algorithm>

#include "learn/separator.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/learn/gram.hpp"

namespace oncoloom::learn {
namespace {

/// The separator of each pair of the classes that occur.
struct Pairs {
  std::vector<std::pair<Index, Index>> classes;
  std::vector<Separator> separators;

  explicit Pairs(std::span<const Index> class_of) {
    std::vector<Indices> members(std::ranges::max(class_of) + 1);
    require_memory(12.0 * static_cast<double>(members.size()) * static_cast<double>(class_of.size()),
                   "an SVM for each pair of classes");
    for (Index i = 0; i < class_of.size(); ++i) members[class_of[i]].push_back(i);
    for (Index first = 0; first < members.size(); ++first) {
      for (Index second = first + 1; second < members.size(); ++second) {
        if (members[first].empty() || members[second].empty()) continue;
        classes.emplace_back(first, second);
        separators.emplace_back(members[first], members[second]);
      }
    }
  }

  /// Returns the weights, pairs x `features`.
  Matrix<float> fit(const Matrix<float>& values, const Indices& features, const Matrix<float>& kernel) {
    const Separator::Samples samples(values, features, kernel);
    Matrix<float> weights(separators.size(), features.size());
    parallel_for(separators.size(), [&](std::size_t pair) {
      std::copy_n(separators[pair].fit(samples).begin(), features.size(), weights.row(pair).begin());
    });
    return weights;
  }
};

/// With so many features, the samples' dot products are cheaper to work on than their values.
bool needs_kernel(const Matrix<float>& values, const Indices& features) {
  return 2 * features.size() > values.rows();
}

Matrix<float> kernel_of(const Matrix<float>& values, const Indices& features) {
  const compute::Tensor columns(values.select(all_indices(values.rows()), features));
  return compute::download(cross_product(columns, true));
}

/// The samples' dot products over fewer and fewer features, while it pays to have them.
class ShrinkingKernel {
 public:
  /// `features` are ascending, and among those of the last call.
  const Matrix<float>& over(const Matrix<float>& values, const Indices& features) {
    constexpr std::size_t most_cancelled = 8;
    if (!needs_kernel(values, features)) {
      kernel_ = {};
    } else if (made_from_ == 0 || features.size() * most_cancelled < made_from_) {
      kernel_ = kernel_of(values, features);
      made_from_ = features.size();
    } else {
      Indices dropped;
      std::ranges::set_difference(features_, features, std::back_inserter(dropped));
      std::ranges::transform(kernel_.flat(), kernel_of(values, dropped).flat(), kernel_.data(), std::minus());
    }
    features_ = features;
    return kernel_;
  }

 private:
  Matrix<float> kernel_;
  Indices features_;
  std::size_t made_from_ = 0;
};

}  // namespace

LinearSvm::LinearSvm(const Matrix<float>& values, std::span<const Index> classes)
    : last_class_(std::ranges::max(classes)) {
  Pairs pairs(classes);
  const Indices features = all_indices(values.cols());
  weights_ = pairs.fit(values, features,
                       needs_kernel(values, features) ? kernel_of(values, features) : Matrix<float>());
  pairs_ = std::move(pairs.classes);
  for (const Separator& separator : pairs.separators) biases_.push_back(separator.bias());
}

Indices LinearSvm::predict(const Matrix<float>& values) const {
  Indices predicted(values.rows(), last_class_);
  if (pairs_.empty()) return predicted;
  const compute::Tensor samples(values);
  const compute::Tensor weights(weights_);
  parallel_blocks(values.rows(), 64, [&](std::size_t start, std::size_t count) {
    const compute::Tensor product(count, pairs_.size());
    compute::multiply(samples.row_range(start, count), compute::transposed(weights), product);
    const Matrix<float> sides = compute::download(product);
    for (std::size_t i = 0; i < count; ++i) {
      Indices votes(last_class_ + 1);
      for (std::size_t pair = 0; pair < pairs_.size(); ++pair)
        ++votes[sides(i, pair) + biases_[pair] > 0 ? pairs_[pair].first : pairs_[pair].second];
      predicted[start + i] = static_cast<Index>(std::ranges::max_element(votes) - votes.begin());
    }
  });
  return predicted;
}

Indices eliminate_features(const Matrix<float>& values, std::span<const Index> classes, std::size_t count,
                           Monitor& monitor) {
  Pairs pairs(classes);
  ShrinkingKernel kernel;
  Indices left = all_indices(values.cols());
  do {
    monitor.progress("eliminating",
                     1 - static_cast<double>(left.size()) / static_cast<double>(values.cols()));
    std::ranges::sort(left);
    const Matrix<float> weights = pairs.fit(values, left, kernel.over(values, left));
    std::vector<double> squares(left.size());
    for (std::size_t pair = 0; pair < weights.rows(); ++pair) {
      for (std::size_t j = 0; j < squares.size(); ++j) squares[j] += weights(pair, j) * weights(pair, j);
    }
    left = pick(left, largest(squares, std::max(count, left.size() * 9 / 10)));
  } while (left.size() > count);
  return left;
}

}  // namespace oncoloom::learn
