#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "cae/profiles.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/learn/gram.hpp"

namespace oncoloom::cae {

/// One set of training rows, with what all the runs on it share. Each part is made when it is first asked
/// for, by any thread.
class Problem {
 public:
  /// What a decoder rebuilds in place of the features.
  struct Components {
    compute::Tensor basis;   ///< Features x rank; empty if the decoder rebuilds the features themselves.
    compute::Tensor scores;  ///< Of the training rows.
    double remainder = 0;    ///< The mean square of what they leave out.
  };

  Problem(const Cohort& cohort, learn::Split split, const Options& options, Random random);

  /// How many components or features a decoder rebuilds, for training rows of this shape.
  [[nodiscard]] static std::size_t outputs(std::size_t rows, std::size_t features, const Options& options);
  /// About the memory of the parts that its runs will ask for, beyond the profiles.
  [[nodiscard]] static double shared_bytes(std::size_t rows, std::size_t features, const Options& options);

  [[nodiscard]] const Profiles& profiles() const { return profiles_; }
  [[nodiscard]] const Components& components() const;
  [[nodiscard]] const learn::Gram& gram() const;
  /// What refinement minimises. With ten samples or fewer for each feature of the panel, a search on gram()
  /// fits the outlying ones; so each then weighs inversely to its left-out error under greedy selection.
  [[nodiscard]] const learn::Gram& search_gram() const;
  /// The k features that greedy selection gives, in its order.
  [[nodiscard]] const Indices& greedy() const;
  /// The k of highest variance, highest first.
  [[nodiscard]] Indices most_variable() const;
  [[nodiscard]] Indices at_random(Random random) const;

 private:
  template <class T>
  class Lazy {
   public:
    template <class Make>
    const T& get(Make make) {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_.emplace(make());
      return *value_;
    }

   private:
    std::mutex mutex_;
    std::optional<T> value_;
  };

  Profiles profiles_;
  std::size_t k_;
  std::size_t rank_;
  Random random_;
  mutable Lazy<Components> components_;
  mutable Lazy<learn::Gram> gram_;
  mutable Lazy<Indices> greedy_;
  mutable compute::Tensor weighted_;
  mutable Lazy<learn::Gram> weighted_gram_;
};

/// Numbered problems that units of work take in turn, of which only those in use are held in memory.
class Problems {
 public:
  using Make = std::function<std::shared_ptr<const Problem>(std::size_t number)>;

  Problems(std::size_t count, Make make) : make_(std::move(make)), in_use_(count) {}
  [[nodiscard]] std::shared_ptr<const Problem> get(std::size_t number);

 private:
  Make make_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<const Problem>> in_use_;
  std::shared_ptr<const Problem> latest_;
};

/// The sum of squares of each column.
[[nodiscard]] std::vector<double> column_squares(compute::View values);

/// The mean square of what the `scores` on an orthonormal basis leave of `values`.
[[nodiscard]] double remainder(compute::View values, compute::View scores);

}  // namespace oncoloom::cae
