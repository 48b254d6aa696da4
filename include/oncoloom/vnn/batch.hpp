#pragma once

#include <span>
#include <vector>

#include "oncoloom/compute/subsystem.hpp"

namespace oncoloom::vnn {

/// Cell lines, drugs, and the pairs of them that are asked about.
struct Data {
  BitMatrix genotypes;     ///< Cell lines x the ontology's genes.
  BitMatrix fingerprints;  ///< Drugs x bits.
  Indices cells;           ///< For each pair.
  Indices drugs;
  std::vector<float> responses;
};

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
  Grouping(std::size_t all, std::size_t max_groups, std::size_t max_rows);
  /// `owners` and `responses` have an entry for each pair of the data.
  void load(const Indices& owners, const std::vector<float>& responses, std::span<const Index> rows);

  [[nodiscard]] const Indices& members() const { return members_; }
  [[nodiscard]] compute::IndexView member_view() const { return member_buffer_; }
  [[nodiscard]] compute::IndexView group_of_row() const { return group_buffer_; }
  [[nodiscard]] compute::Cases cases() const;
  /// The mean squared error that no head can remove, because it lies within the groups.
  [[nodiscard]] double spread() const { return spread_; }

 private:
  Indices group_of_owner_;
  Indices members_;
  Indices groups_;
  std::vector<double> sums_;
  std::vector<float> shares_and_targets_;
  double spread_ = 0;
  compute::IndexBuffer member_buffer_;
  compute::IndexBuffer group_buffer_;
  compute::Tensor cases_;
};

/// Some pairs of the data, as the network reads them.
class Batch {
 public:
  /// `data` must outlive it.
  Batch(const Data& data, const Capacity& capacity);
  void load(std::span<const Index> rows);

  [[nodiscard]] const Grouping& cells() const { return cells_; }
  [[nodiscard]] const Grouping& drugs() const { return drugs_; }
  /// Each row as a case of its own.
  [[nodiscard]] compute::Cases rows() const;
  /// For each gene, the groups of cells() in which it is mutated.
  [[nodiscard]] const compute::SparseRows& carriers() const { return carriers_; }
  [[nodiscard]] const compute::SparseRows& fingerprints() const { return fingerprints_; }

 private:
  void list_carriers();

  const Data& data_;
  Grouping cells_;
  Grouping drugs_;
  std::vector<float> responses_;
  compute::Tensor row_cases_;
  compute::SparseRows fingerprints_;
  compute::SparseRows carriers_;
  Indices listed_cells_;  ///< Those that carriers_ was made for.
  Indices starts_;
  Indices entries_;
};

}  // namespace oncoloom::vnn
