#pragma once

#include "oncoloom/compute/readout.hpp"
#include "oncoloom/vnn/data.hpp"
#include "oncoloom/vnn/hierarchy.hpp"

namespace oncoloom::vnn {

/// A Hierarchy whose root each drug reads with a level and six slopes of its own.
///
/// Those are integrated out under a normal prior, so the loss is a function of the hierarchy alone, and
/// a drug's few measurements cannot be overfitted. Responses are centred, and scaled to a variance of one
/// within drugs.
class ReadoutNetwork {
 public:
  /// A network without its working memory, which is far larger.
  struct Saved {
    Ontology ontology;
    BitMatrix genotypes;
    Archive weights;
    Matrix<float> prior_mean;
  };

  /// `genotypes` are those of the measured cell lines; `measured` must outlive the network.
  /// A null `random` leaves the weights to be loaded.
  ReadoutNetwork(Ontology ontology, BitMatrix genotypes, const Measured& measured, Random* random);
  ReadoutNetwork(const Saved& saved, const Measured& measured);
  ReadoutNetwork(const ReadoutNetwork&) = delete;
  ReadoutNetwork& operator=(const ReadoutNetwork&) = delete;
  ~ReadoutNetwork() = default;

  [[nodiscard]] const Ontology& ontology() const { return ontology_; }
  [[nodiscard]] const BitMatrix& genotypes() const { return genotypes_; }
  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }
  [[nodiscard]] Hierarchy& hierarchy() { return hierarchy_; }

  /// The loss for each measurement of a run of the drugs, by default all. step() also hands on its gradients.
  double loss();
  double step(nn::Optimiser& optimiser, Index first_drug = 0, Index drugs = absent);
  /// Centres the prior on the drugs' coefficients, as the last passes left them.
  void update_prior();

  /// Drugs x readout_width, on the scale of the standardised responses. `prior_means`, of the same shape,
  /// may replace the mean that the drugs share.
  [[nodiscard]] Matrix<float> coefficients(const Matrix<float>* prior_means = nullptr);

  /// A copy without what pruning has removed.
  [[nodiscard]] Saved compacted();

 private:
  double forward(Index first_drug, Index drugs, compute::View delta);

  Ontology ontology_;
  BitMatrix genotypes_;
  const Measured& measured_;
  nn::Parameters parameters_;
  Hierarchy hierarchy_;
  compute::Tensor values_, prior_mean_, coefficients_, scratch_;
  compute::IndexBuffer starts_, cases_;
  compute::ReadoutPrior prior_;
  compute::Total total_;
  std::vector<double> constants_{0};  ///< What the kernel leaves out of the loss, summed up to each drug.
};

}  // namespace oncoloom::vnn
