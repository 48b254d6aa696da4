#pragma once

#include "oncoloom/vnn/model.hpp"

/// Which genes and terms a model's predictions for each drug rest on.
namespace oncoloom::vnn {

struct GeneEffect {
  Index gene = 0;  ///< Among the model's.
  /// The change in response where it is altered; negative is more sensitive.
  double effect = 0;
  /// The size of that times the gene's standard deviation, by which the genes are ranked.
  double importance = 0;
};

/// For each of `drugs`, which the readout must know, its markers from the most important.
/// The effects are those that new cell lines get or, without evidence, would have got.
[[nodiscard]] std::vector<std::vector<GeneEffect>> rank_markers(const Readout& readout,
                                                                const Evidence& evidence, const Names& drugs);

/// For a model without markers: each gene's effect is the mean prediction in its carriers less that in
/// the other cell lines. `data` has every cell line with every drug, as Pairs::all() orders them.
[[nodiscard]] std::vector<std::vector<GeneEffect>> rank_genes(const Model& model, const Data& data,
                                                              std::size_t most);

/// The relative local improvement in predictive power, as NeST-VNN computes it.
struct Rlipp {
  Index term = 0;
  /// Spearman's correlation of the model's predictions with their ridge regression on the term's state,
  /// and on six principal components of its children's states and its genes.
  double of_term = not_available;
  double of_children = not_available;
  /// The first over the second; NaN where the second is below 0.1.
  double ratio = not_available;
};

/// For each drug of `data`, ordered as for rank_genes(), the `most` terms with the highest ratios. Where the
/// model has evidence, the predictions are those for new cell lines, which owe nothing to identifiers.
[[nodiscard]] std::vector<std::vector<Rlipp>> rlipp(const Model& model, const Data& data, std::size_t most,
                                                    Monitor& monitor);

}  // namespace oncoloom::vnn
