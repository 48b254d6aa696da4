#pragma once

#include <array>
#include <vector>

#include "oncoloom/vnn/batch.hpp"
#include "oncoloom/vnn/hierarchy.hpp"

namespace oncoloom::vnn {

/// DrugCell's network as ParsVNN has it: a Hierarchy, the dense layers "drug.0" to "drug.2" on the
/// fingerprint, and "final" on both. Without fingerprint bits there is no drug branch.
class Network {
 public:
  static constexpr std::array<std::size_t, 3> drug_widths = {100, 50, 6};

  /// `ontology` must outlive it. A null `random` leaves the weights to be loaded.
  Network(const Ontology& ontology, std::size_t fingerprint_bits, const Capacity& capacity,
          Hierarchy::Bias bias, Random* random);

  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }
  [[nodiscard]] Hierarchy& hierarchy() { return hierarchy_; }

  /// One step on the prediction's mean squared error plus `head_weight` times that of every other head.
  void step(const Batch& batch, float head_weight, nn::Optimiser& optimiser);

  struct Losses {
    double prediction = 0;
    double auxiliary = 0;
  };
  /// Summed over the steps since the last call.
  Losses take_losses();

  /// Replaces the running statistics with this batch's.
  void calibrate(const Batch& batch) { forward(batch, {.momentum = 1}); }
  [[nodiscard]] Matrix<float> predict(const Batch& batch);

 private:
  struct Dense {
    Dense(nn::Parameters& parameters, const std::string& name, nn::Shape shape, std::size_t cases,
          Random* random);

    /// From the inputs in `squashed` to the state.
    void activate(const compute::Cases& cases, compute::Statistics statistics) const;
    void forward(compute::View input, const compute::Cases& cases, compute::Statistics statistics) const;
    /// Turns `delta` from the state's gradient into the input's.
    void deactivate(const compute::Cases& cases, float head_weight, compute::Total& loss) const;

    Units units;
    const nn::Parameter* weights = nullptr;  ///< inputs x neurons
    compute::Tensor squashed, state, delta, by_case;
  };

  void forward(const Batch& batch, compute::Statistics statistics);
  void forward_drugs(const Batch& batch, compute::Statistics statistics) const;
  /// Passes a layer's delta on to its input's, and updates it.
  void backward(const Dense& layer, compute::View input, compute::View input_delta,
                nn::Optimiser& optimiser) const;
  void backward_drugs(const Batch& batch, float head_weight, nn::Optimiser& optimiser);

  std::size_t terms_;
  nn::Parameters parameters_;
  Hierarchy hierarchy_;
  std::vector<Dense> layers_;              ///< The drug branch, and then the final layer.
  compute::Tensor joined_, joined_delta_;  ///< The root's state above the drug branch's, for each row.
  compute::Tensor by_drug_;                ///< Scratch.
  compute::Total prediction_loss_, drug_heads_loss_;
  Losses left_out_;  ///< By the kernels.
};

}  // namespace oncoloom::vnn
