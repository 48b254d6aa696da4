#pragma once

#include <span>
#include <vector>

#include "oncoloom/learn/search.hpp"

namespace oncoloom::learn {

/// The regression of every feature on a growing set, for a Gram matrix that is not dense. Unlike a Subset it
/// holds nothing of members x features, and reads the data again instead.
///
/// Member t has a residual e(t) after those before it, of length one under C and the ridge penalty.
class Projection {
 public:
  Projection(const Gram& gram, std::size_t capacity);

  [[nodiscard]] const Indices& members() const { return members_; }
  void add(std::span<const Index> features);
  /// Adds whichever feature lowers the error most, until the set is full. Each costs a pass over the data.
  void grow();
  /// In single precision, which is enough to choose whom to price exactly.
  [[nodiscard]] std::vector<Offer> offers() const;

 private:
  /// `column` is the feature's in the Gram matrix's basis, and the others are its factors.
  void add(std::span<const float> column, std::span<const double> plain, std::span<const double> squared);
  /// The rows of `plain_`, and then those of `crossed_`, for the members from `first`.
  [[nodiscard]] Matrix<double> weights(std::size_t first) const;
  /// Turns what weights(0) give for a feature into its column of a Tableau.
  [[nodiscard]] Matrix<double> to_tableau() const;

  const Gram& gram_;
  Indices members_;
  // Row t times the basis gives, for each feature, its product with e(t) under C, and under C squared.
  Matrix<double> plain_, squared_;
  /// Likewise. Twice this times the plain product is what e(t) takes from the feature's residual under C
  /// squared.
  Matrix<double> crossed_;
  Matrix<double> residuals_;  ///< Row t is e(t), as a sum of members.
  Matrix<double> overlaps_;   ///< Of e(s) and e(t) under C squared.
};

}  // namespace oncoloom::learn
