#pragma once

#include "loa/study.hpp"

namespace oncoloom::loa {

/// A variant's neighbours by the Jaccard index of their carriers, closest first, itself included.
struct Neighbours {
  Indices rows;
  std::vector<double> links;

  /// Those linked at least as tightly as `cut`.
  [[nodiscard]] std::span<const Index> within(double cut) const;
};

/// Which of a gene's kept variants are carried together. It is measured on both halves, as it needs no label.
class Linkage {
 public:
  /// Rarer variants are left out.
  Linkage(const GeneData& gene, const Half& training, double min_carriers);

  /// The commonest first.
  [[nodiscard]] const Indices& rows() const { return rows_; }
  [[nodiscard]] double carriers(Index row) const { return gene_.carriers[0][row] + gene_.carriers[1][row]; }
  [[nodiscard]] Neighbours around(Index centre, double cut) const;

 private:
  /// The Jaccard index of two rows, or anything below `cut` if it is.
  [[nodiscard]] double link(Index a, Index b, double cut) const;

  const GeneData& gene_;
  std::size_t training_words_;
  Indices rows_;
};

}  // namespace oncoloom::loa
