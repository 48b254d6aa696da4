#pragma once

#include <optional>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/vnn/data.hpp"

namespace oncoloom::vnn {

/// Everything about a trained network but its weights, as a model file has it.
struct Description {
  Ontology ontology;
  Names bits;  ///< None without a drug branch.
  /// A response is shift + scale * the network's output.
  double shift = 0;
  double scale = 1;

  [[nodiscard]] static Description load(const Archive& model);
  void store(Archive& model) const;
};

/// Whether the genes that pruning keeps predict the responses of cell lines that it never saw.
struct Evidence {
  static constexpr double max_p = 0.01;

  double p = not_available;  ///< One-sided, with the cell lines as the sample. NaN if it was not checked.
  double within_drug_pearson = not_available;
  /// What the markers' effects are multiplied by, from the held-out responses. It is zero unless p is below
  /// max_p.
  double slope = 0;

  [[nodiscard]] bool found() const { return slope > 0; }
  [[nodiscard]] static Evidence load(const Archive& model);
  void store(Archive& model) const;
};

/// The default model's last layer: what each drug reads of a cell line.
struct Readout {
  /// The columns of `weights`. A screened cell line uses the level and the slopes on the root's neurons.
  /// Any other uses the drug's mean, and an effect for each marker.
  static constexpr std::size_t level = 0, first_slope = 1, mean = 7, first_effect = 8;

  Names drugs;
  Matrix<float> weights;  ///< A row for each of `drugs`, in the responses' units.
  Indices markers;        ///< Among the ontology's genes.
  std::vector<float> marker_frequencies;

  /// The fingerprint branch. A new drug's row is the last of `similarity_weights`, plus each of the others
  /// times the drug's Tanimoto similarity to that row of `landmarks`.
  BitMatrix landmarks;
  Matrix<float> similarity_weights;

  /// The screened cell lines. One counts as such only with the genotype that it was trained with.
  Names cells;
  Indices checksums;

  [[nodiscard]] static Index checksum(std::span<const Word> genotype);
  /// A row of weights for each of `fingerprints`.
  [[nodiscard]] Matrix<float> of_new_drugs(const BitMatrix& fingerprints) const;
  [[nodiscard]] static Readout load(const Archive& model, const Description& description);
  void store(Archive& model) const;
};

/// A stored network, ready to predict. Its ontology holds only what survived pruning.
class Model {
 public:
  /// Throws InputError if the archive is not a whole model.
  explicit Model(Archive archive);

  [[nodiscard]] const Archive& archive() const { return archive_; }
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const Ontology& ontology() const { return description_.ontology; }
  /// None for DrugCell's architecture, which has no evidence either.
  [[nodiscard]] const std::optional<Readout>& readout() const { return readout_; }
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  /// Those that it can score without a fingerprint.
  [[nodiscard]] Names drugs() const {
    return archive_.lists.contains("drugs") ? archive_.list("drugs") : Names();
  }
  /// The weights that a prediction uses.
  [[nodiscard]] std::size_t size() const;

  /// The response of each pair. `data` has the model's genes and bits.
  [[nodiscard]] std::vector<float> predict(const Data& data) const;
  /// The same, as if every cell line were new. Only a model with a readout tells the two apart.
  [[nodiscard]] std::vector<float> predict_as_new(const Data& data) const;
  /// The cell lines of `data` that the readout knows, ascending.
  [[nodiscard]] Indices screened(const Data& data) const;
  /// Six rows for each term from `first_term` on, and a column for each of `genotypes`.
  [[nodiscard]] Matrix<float> states(const BitMatrix& genotypes, std::size_t first_term = 0) const;

 private:
  [[nodiscard]] std::vector<float> predict_by_readout(const Readout& readout, const Data& data,
                                                      const Indices& known) const;
  [[nodiscard]] std::vector<float> predict_as_drugcell(const Data& data) const;

  Archive archive_;
  Description description_;
  std::optional<Readout> readout_;
  Evidence evidence_;
};

struct Matching {
  /// The least share of the model's genes that the genotypes must cover, for each type of alteration.
  double min_coverage = 0.6;
};

/// Matches the tables to the pairs and the model by name, and reports the coverage of its genes.
/// Throws InputError for low coverage, and for a cell line or a drug that cannot be scored, with its line.
/// `fingerprints` may be null where the model knows every drug.
[[nodiscard]] Data match(const Model& model, const BinaryTable& genotypes, const BinaryTable* fingerprints,
                         Pairs pairs, const Matching& matching, Monitor& monitor);

}  // namespace oncoloom::vnn
