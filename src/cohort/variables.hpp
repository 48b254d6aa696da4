#pragma once

#include <vector>

#include "oncoloom/cohort/associations.hpp"

namespace oncoloom::cohort {

/// A table's features in name order, ready to be correlated over some of its rows.
class Variables {
 public:
  /// The table and the rows must outlive this.
  Variables(const FeatureTable& table, const Indices& rows, Correlation method, Monitor& monitor);

  [[nodiscard]] std::size_t size() const { return features_.size(); }
  /// The most values that a variable lacks.
  [[nodiscard]] std::size_t most_missing() const;
  /// Spearman's correlation needs this on both sides, if either lacks a value.
  void prepare_to_rank_again();

  /// out[j * (last - first) + i] = the product of variable first + i and the other's from + j.
  void multiply(std::size_t first, std::size_t last, const Variables& other, std::size_t from,
                std::vector<double>& out) const;
  /// Variable i and the other's j, from their product. It has no p yet. `scratch` is one thread's.
  [[nodiscard]] Edge edge(std::size_t i, const Variables& other, std::size_t j, double product,
                          std::vector<double>& scratch) const;

 private:
  struct Variable {
    double squares = 0;
    Indices missing;
    Indices levels;  ///< For each sample, how many distinct values are lower. The missing come after all.
    Indices sizes;   ///< How many samples are at each level.
  };
  struct Sums {
    double values = 0;
    double squares = 0;  ///< About their mean.
  };

  /// The sums of variable i over the `count` samples that `partner` has too.
  [[nodiscard]] Sums sums_beside(std::size_t i, const Variable& partner, double count) const;
  /// Sets each level's centred rank among those samples, and returns their sum of squares.
  double rank_beside(std::size_t i, const Variable& partner, double count, std::span<double> ranks) const;
  [[nodiscard]] double pearson_afresh(std::size_t i, const Variables& other, std::size_t j) const;

  const FeatureTable& table_;
  const Indices& rows_;
  Correlation method_;
  Indices features_;
  Matrix<double> centred_;  ///< variables x samples, with zeros for the missing and up to a whole vector
  BitMatrix unknown_;
  std::vector<Variable> variables_;
};

}  // namespace oncoloom::cohort
