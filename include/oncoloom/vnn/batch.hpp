#pragma once

#include <span>
#include <vector>

#include "oncoloom/compute/subsystem.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {

/// The most that a batch holds.
struct Capacity {
  std::size_t rows = 0;
  std::size_t cells = 0;
  std::size_t drugs = 0;
};

/// A batch's rows, grouped by cell line or by drug. Each branch runs once for each group, and weighting
/// the groups by their rows gives exactly the row-by-row result.
class Grouping {
 public:
  /// A batch with at least `many` of `all` the owners has a group for each of them, empty or not.
  Grouping(std::size_t all, std::size_t many, std::size_t max_groups, std::size_t max_rows);
  /// `owners` and `responses` have an entry for each pair of the data.
  void load(const Indices& owners, const std::vector<float>& responses, std::span<const Index> rows);

  [[nodiscard]] const Indices& members() const { return members_; }
  [[nodiscard]] compute::IndexView member_view() const { return member_buffer_; }
  [[nodiscard]] compute::IndexView group_of_row() const { return group_buffer_; }
  [[nodiscard]] compute::Cases cases() const;

 private:
  std::size_t many_;
  Indices group_of_owner_;
  Indices members_;
  Indices groups_;
  std::vector<double> sums_;
  std::vector<float> counts_and_sums_;
  double sum_ = 0;
  compute::IndexBuffer member_buffer_;
  compute::IndexBuffer group_buffer_;
  compute::Tensor cases_;
};

/// Some pairs of the data, as the network reads them.
class Batch {
 public:
  /// `data` must outlive it. `targets` has a value for each of its pairs.
  Batch(const Data& data, std::vector<float> targets, const Capacity& capacity);
  void load(std::span<const Index> rows);

  [[nodiscard]] const Grouping& cells() const { return cells_; }
  [[nodiscard]] const Grouping& drugs() const { return drugs_; }
  /// Each row as a case of its own.
  [[nodiscard]] compute::Cases rows() const;
  /// Of the targets.
  [[nodiscard]] double mean_square() const { return mean_square_; }
  [[nodiscard]] const BitMatrix& genotypes() const { return data_.genotypes; }
  [[nodiscard]] const compute::SparseRows& fingerprints() const { return fingerprints_; }

 private:
  const Data& data_;
  std::vector<float> targets_;
  Grouping cells_;
  Grouping drugs_;
  std::vector<float> responses_;
  double mean_square_ = 0;
  compute::Tensor row_cases_;
  compute::SparseRows fingerprints_;
};

}  // namespace oncoloom::vnn
