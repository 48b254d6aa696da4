#pragma once

#include <span>
#include <vector>

#include "oncoloom/compute/tableau.hpp"
#include "oncoloom/learn/search.hpp"

namespace oncoloom::learn {

/// The feature whose residuals, as Tableau::residuals() gives them, explain the most; `absent` if none may
/// enter.
[[nodiscard]] Index most_gainful(compute::Paired<std::span<const double>> residuals);

/// A set of features that changes one at a time. A change costs size x features operations, and so does
/// pricing every possible swap.
class Subset {
 public:
  /// `gram` must be dense.
  Subset(const Gram& gram, std::size_t capacity, std::span<const Index> features = {});

  [[nodiscard]] const Indices& features() const { return tableau_.members(); }
  /// The squared error over the training rows and all features, with the ridge penalty.
  [[nodiscard]] double error() const { return error_; }
  /// The rise in error if the feature at `position` alone were removed.
  [[nodiscard]] double importance(std::size_t position) const { return tableau_.importance(position); }

  /// Adds whichever feature lowers the error most, until the set is full.
  void grow();

  struct Swap {
    Index feature = 0;
    double rise = 0;  ///< In the error.
  };
  /// The features that could replace the one at `position` for a rise in error below `limit`.
  /// Valid until the next call.
  [[nodiscard]] std::span<const Swap> swaps(std::size_t position, double limit);
  /// Puts `feature` in place of the one at `position`, or after the last.
  void put(std::size_t position, Index feature);
  /// Swaps single features for better ones, until no swap helps.
  void exchange();

 private:
  /// Returns the rounding error that had built up.
  double pivot(std::size_t position, Index feature);

  const Gram* gram_;
  std::size_t capacity_;
  compute::Tableau tableau_;
  double error_;
  std::vector<compute::Tableau::Gain> gains_;
  std::vector<Swap> swaps_;
};

}  // namespace oncoloom::learn
