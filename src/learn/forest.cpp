#include "oncoloom/learn/forest.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <string>

#include "learn/splitter.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

void scale_to_sum_one(std::span<double> values) {
  const double sum = std::reduce(values.begin(), values.end());
  for (double& value : values) value = sum > 0 ? value / sum : 0;
}

/// The rows drawn, each once and weighted by how often.
std::vector<Case> bootstrap(const std::vector<Case>& all, Random& random) {
  Indices draws(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) ++draws[random.below(all.size())];
  std::vector<Case> sample;
  for (const Case& one : all) {
    const double weight = draws[one.row];
    if (weight > 0) sample.push_back({one.row, one.output, weight, weight * one.amount});
  }
  return sample;
}

}  // namespace

/// Grows one tree.
class Forest::Grower {
 public:
  /// `all` has each row once, with a weight of one.
  static Forest grow_all(const Predictors& x, const std::vector<Case>& all, std::size_t outputs,
                         double default_share, const ForestOptions& options, Random random,
                         Monitor& monitor) {
    if (all.empty()) throw InputError("a forest needs at least one training row");
    const std::size_t min_leaf = std::max<std::size_t>(options.min_leaf, 1);
    const auto make_splitter = splitters_for(x, outputs, min_leaf);
    Forest forest;
    forest.outputs_ = outputs;
    forest.trees_.resize(options.trees);
    Matrix<double> gains(options.trees, x.cols());
    std::atomic<std::size_t> done = 0;
    parallel_for(options.trees, [&](std::size_t t) {
      Random own = random.derive("tree " + std::to_string(t));
      std::vector<Case> sample = options.bootstrap ? bootstrap(all, own) : all;
      Grower grower(all, outputs, min_leaf, options.candidates.value_or(default_share));
      forest.trees_[t] = grower.grow(sample, *make_splitter(), own, gains.row(t));
      scale_to_sum_one(gains.row(t));
      monitor.progress("growing trees", static_cast<double>(++done) / static_cast<double>(options.trees));
    });
    forest.importances_.resize(x.cols());
    for (std::size_t t = 0; t < options.trees; ++t) {
      for (std::size_t j = 0; j < x.cols(); ++j) forest.importances_[j] += gains(t, j);
    }
    scale_to_sum_one(forest.importances_);
    return forest;
  }

 private:
  Grower(const std::vector<Case>& all, std::size_t outputs, std::size_t min_leaf, double share)
      : all_(all), min_leaf_(min_leaf), share_(share), node_{.sums = std::vector<double>(outputs)} {}

  /// Goes on into the larger child of each split, and leaves the smaller for later.
  Tree grow(std::span<Case> sample, Splitter& splitter, Random& random, std::span<double> gains) {
    Tree tree{.nodes = {{}}};
    std::vector<std::pair<Index, std::span<Case>>> waiting{{0, sample}};
    while (!waiting.empty()) {
      auto [index, cases] = waiting.back();
      waiting.pop_back();
      for (std::span<Case> parted; total(cases);) {
        if (parted.empty()) {
          splitter.enter(cases);
        } else {
          splitter.shed(parted);
        }
        const Cut cut = splitter.search(node_, share_, random);
        if (cut.feature == absent) break;
        gains[cut.feature] += std::max(0.0, cut.score - node_.squares / node_.weight);
        const auto next = static_cast<Index>(tree.nodes.size());
        tree.nodes[index] = {cut.feature, cut.threshold, next};
        tree.nodes.resize(next + 2);
        const std::size_t low = splitter.partition(cases, cut);
        const bool low_is_larger = 2 * low >= cases.size();
        parted = low_is_larger ? cases.subspan(low) : cases.first(low);
        cases = low_is_larger ? cases.first(low) : cases.subspan(low);
        index = low_is_larger ? next : next + 1;
        waiting.emplace_back(low_is_larger ? next + 1 : next, parted);
      }
      tree.nodes[index].next = static_cast<Index>(tree.values.size());
      for (const double sum : node_.sums) tree.values.push_back(static_cast<float>(sum / node_.weight));
    }
    tree.nodes.shrink_to_fit();
    tree.values.shrink_to_fit();
    return tree;
  }

  /// Makes `cases` the present node, and says whether it is worth splitting.
  bool total(std::span<Case> cases) {
    std::ranges::fill(node_.sums, 0);
    double weight = 0;
    double first_sum = 0;  // in a register, as regression has no other
    for (const Case& one : cases) {
      weight += one.weight;
      (one.output == 0 ? first_sum : node_.sums[one.output]) += one.amount;
    }
    node_.sums[0] = first_sum;
    node_.cases = cases;
    node_.weight = weight;
    node_.squares = std::inner_product(node_.sums.begin(), node_.sums.end(), node_.sums.begin(), 0.0);
    const Case& first = all_[cases.front().row];
    return cases.size() >= 2 * min_leaf_ && std::ranges::any_of(cases, [&](const Case& one) {
             return one.output != first.output || all_[one.row].amount != first.amount;
           });
  }

  const std::vector<Case>& all_;
  std::size_t min_leaf_;
  double share_;
  NodeCases node_;
};

Forest Forest::regression(const Predictors& x, std::span<const double> y, const ForestOptions& options,
                          Random random, Monitor& monitor) {
  std::vector<Case> all;
  for (Index i = 0; i < y.size(); ++i) all.push_back({i, 0, 1, y[i]});
  return Grower::grow_all(x, all, 1, 1.0 / 3, options, random, monitor);
}

Forest Forest::classification(const Predictors& x, std::span<const Index> classes,
                              const ForestOptions& options, Random random, Monitor& monitor) {
  std::vector<Case> all;
  Index outputs = 1;
  for (Index i = 0; i < classes.size(); ++i) {
    all.push_back({i, classes[i], 1, 1});
    outputs = std::max(outputs, classes[i] + 1);
  }
  const double share = 1 / std::sqrt(static_cast<double>(std::max<std::size_t>(x.cols(), 1)));
  return Grower::grow_all(x, all, outputs, share, options, random, monitor);
}

Matrix<double> Forest::predict(const Predictors& x) const {
  constexpr std::size_t block = 8192;  // rows that pass through a tree while it is in the cache
  Matrix<double> means(x.rows(), outputs_);
  parallel_for((x.rows() + block - 1) / block, [&](std::size_t b) {
    for (const Tree& tree : trees_) {
      for (std::size_t i = b * block; i < std::min(x.rows(), (b + 1) * block); ++i) {
        const Tree::Node* node = tree.nodes.data();
        while (node->feature != absent) {
          node = &tree.nodes[node->next + (x(i, node->feature) > node->threshold ? 1 : 0)];
        }
        for (std::size_t k = 0; k < outputs_; ++k) means(i, k) += tree.values[node->next + k];
      }
    }
  });
  for (double& mean : means.flat()) mean /= static_cast<double>(trees_.size());
  return means;
}

std::size_t Forest::nodes() const {
  std::size_t count = 0;
  for (const Tree& tree : trees_) count += tree.nodes.size();
  return count;
}

}  // namespace oncoloom::learn
