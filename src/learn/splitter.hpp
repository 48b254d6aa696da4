#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "oncoloom/core/random.hpp"
#include "oncoloom/learn/predictors.hpp"

/// The search for a tree's splits. Gini impurity is the squared error of the classes' indicators, so one
/// criterion serves both kinds of forest: the sum, over sides and outputs, of sum^2 / weight.
namespace oncoloom::learn {

/// A row of a tree's sample. It adds `amount`, its weight times its target, to one output.
struct Case {
  Index row = 0;
  Index output = 0;
  double weight = 0;
  double amount = 0;
};

/// The cases of a tree's node, and their totals.
struct NodeCases {
  std::span<Case> cases;
  double weight = 0;
  std::vector<double> sums;  ///< For each output.
  double squares = 0;        ///< The sum of their squares.
};

struct Cut {
  Index feature = absent;
  float threshold = 0;
  double score = -1;
};

/// Serves one tree, a node at a time.
class Splitter {
 public:
  virtual ~Splitter() = default;

  /// Moves to a node with these cases.
  virtual void enter(std::span<const Case> /*cases*/) {}
  /// Moves to the child of the present node that lacks these cases.
  virtual void shed(std::span<const Case> /*cases*/) {}
  /// The best cut among a random `share` of the features, or more until one can be cut.
  [[nodiscard]] Cut search(const NodeCases& node, double share, Random& random);
  /// Puts first the cases that are at most the threshold, and counts them.
  [[nodiscard]] virtual std::size_t partition(std::span<Case> cases, const Cut& cut) const = 0;

 protected:
  /// Replaces `best` if the feature has a better cut. False if it is no use until the next enter().
  virtual bool improve(Index feature, const NodeCases& node, Cut& best) = 0;

  Indices& open_features() { return open_; }

 private:
  Indices open_;
};

/// Prepares `x` once, and returns a maker of splitters that share the result.
[[nodiscard]] std::function<std::unique_ptr<Splitter>()> splitters_for(const Predictors& x,
                                                                       std::size_t outputs,
                                                                       std::size_t min_leaf);

}  // namespace oncoloom::learn
