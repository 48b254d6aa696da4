#pragma once

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {

/// A few genes, and a strongly penalised regression of each drug's response on them.
struct Markers {
  Indices genes;  ///< Ascending.
  std::vector<float> frequencies;
  Matrix<double> effects;  ///< Drugs x genes, in the responses' units.
};

/// What the genotypes say about cell lines that were never screened.
///
/// A network can tell screened cell lines apart by their private mutations, which mean nothing in another.
/// Only genes that move the responses across many carriers carry over.
class MarkerSearch {
 public:
  /// `genotypes` are those of the measured cell lines.
  MarkerSearch(const BitMatrix& genotypes, const Measured& measured);

  /// About what one takes. Throws InputError if both sizes are past what it can invert in minutes.
  [[nodiscard]] static double bytes_for(std::size_t cells, std::size_t drugs);

  /// Each gene's score in standard deviations from the mean, and at most a few, so that no gene outweighs
  /// all the others. Zero for a gene that does not vary.
  [[nodiscard]] std::vector<double> standard_scores() const;
  /// The `most` of `candidates`, which ascend, with the highest scores.
  [[nodiscard]] Markers fit(const Indices& candidates, std::size_t most) const;

 private:
  void score_genes();

  BitMatrix carriers_;  ///< Genes x cell lines.
  std::vector<double> drug_sds_;
  compute::Tensor standard_;  ///< Cell lines x drugs: the responses, standardised within drugs.
  compute::Tensor white_;     ///< The same, whitened.
  std::vector<double> white_variances_;
  /// How much more of all the drugs' responses each gene explains than chance would. It counts for little
  /// with few carriers, and is NaN with none.
  std::vector<double> scores_;
};

}  // namespace oncoloom::vnn
