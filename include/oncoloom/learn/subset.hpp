#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/random.hpp"

/// Column subset selection: the few features from which ridge regression best rebuilds all of them.
namespace oncoloom::learn {

/// The Gram matrix C of centred data. It is only formed when there are few features.
class Gram {
 public:
  /// A feature's column of C (row 0) and of C squared (row 1).
  using Columns = Matrix<double>;

  explicit Gram(const Matrix<float>& centred);

  [[nodiscard]] std::size_t features() const { return diagonal_.size(); }
  [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }
  [[nodiscard]] const std::vector<double>& squared_diagonal() const { return squared_diagonal_; }
  [[nodiscard]] Columns columns(Index feature) const;

 private:
  Matrix<float> square_;  ///< C; or, for wide data, the samples' Gram matrix.
  Matrix<float> wide_;    ///< For wide data, features x samples.
  std::vector<double> diagonal_;
  std::vector<double> squared_diagonal_;
};

/// A set of features that can change one at a time, each change costing features x size operations.
/// Copies share a cache, so they must stay on one thread.
class Subset {
 public:
  /// Suits features that span about 0 to 1.
  static constexpr double ridge_penalty = 0.1;

  explicit Subset(const Gram& gram, std::span<const Index> features = {});

  [[nodiscard]] const Indices& features() const { return features_; }
  /// The squared error over the training rows and all features, with the ridge penalty.
  [[nodiscard]] double error() const { return error_; }
  /// For each feature of the set, the rise in error if it alone were removed.
  [[nodiscard]] std::vector<double> importances() const;
  /// size x features: the regression of every centred feature on those of the set.
  [[nodiscard]] Matrix<double> coefficients() const;

  /// Adds whichever feature lowers the error most, until there are `size`. Constant features never enter.
  void grow(std::size_t size);
  /// Swaps single features for better ones, until no swap helps.
  void exchange();
  /// exchange(); then `kicks` times: replaces a few features at random, exchanges, and keeps a better set.
  void search(std::size_t kicks, Random& random, Monitor& monitor);

 private:
  using SharedColumns = std::shared_ptr<const Gram::Columns>;

  /// Adding or removing a feature changes the residual Gram matrix R by scale v v'.
  struct Change {
    std::vector<double> v;
    std::vector<double> residual_v;  ///< R v
    double scale = 0;
    double error = 0;  ///< scale |v|^2
  };
  /// For each feature, its diagonal entry of R and of R squared; their ratio is its gain on entering.
  struct Residuals {
    std::vector<double> own;
    std::vector<double> shared;
    void apply(const Change& change);
  };

  [[nodiscard]] SharedColumns columns_of(Index feature) const;
  [[nodiscard]] std::vector<double> solve(std::span<const double> per_feature) const;
  [[nodiscard]] Change change_of(std::span<const double> weights, const Gram::Columns* start) const;
  [[nodiscard]] Change removal(std::size_t position) const;
  [[nodiscard]] std::pair<Index, double> best_candidate(const Residuals& residuals) const;
  void add(Index feature);
  void remove(std::size_t position, const Change& change);

  const Gram* gram_;
  std::shared_ptr<std::unordered_map<Index, SharedColumns>> cache_;
  Indices features_;
  std::vector<SharedColumns> columns_;
  std::vector<bool> open_;  ///< Which features may enter.
  Matrix<double> inverse_;  ///< Of the set's own block of C, plus the penalty.
  Residuals residuals_;
  double error_ = 0;
};

}  // namespace oncoloom::learn
