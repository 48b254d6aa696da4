#include "rinn/carriers.hpp"

namespace oncoloom::rinn {
namespace {

/// Sums by how much each alteration moves the last hidden layer, over batches of counterfactual tumours.
class Shifts {
 public:
  Shifts(Network& network, const Matrix<float>& signatures, std::size_t hidden)
      : sums(signatures.rows(), hidden), network_(network), signatures_(signatures) {}

  /// Adds a tumour, which has this `drive` and last `state`, as it would be without one of its alterations.
  void add(Index alteration, std::span<const float> drive, std::span<const float> state) {
    std::ranges::transform(drive, signatures_.row(alteration), std::back_inserter(drives_), std::minus());
    waiting_.emplace_back(alteration, state);
    if (waiting_.size() == network_batch) flush();
  }

  /// The states given so far must last until this.
  void flush() {
    const Matrix<float> without = network_.last_layer({waiting_.size(), signatures_.cols(), drives_});
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      const auto& [alteration, state] = waiting_[i];
      for (std::size_t h = 0; h < state.size(); ++h) sums(alteration, h) += state[h] - without(i, h);
    }
    waiting_.clear();
    drives_.clear();
  }

  Matrix<float> sums;

 private:
  Network& network_;
  const Matrix<float>& signatures_;
  std::vector<std::pair<Index, std::span<const float>>> waiting_;
  std::vector<float> drives_;
};

}  // namespace

void store_carriers(const Cohort& cohort, const Indices& rows, Archive& model) {
  const compute::FlushDenormals flush;
  const auto network = load_network(model);
  const Matrix<float>& signatures = model.array<float>("input.bits");
  std::vector<bool> has_weight;
  for (std::size_t j = 0; j < signatures.rows(); ++j) has_weight.push_back(peak_of(signatures.row(j)) > 0);

  Indices carriers(signatures.rows());
  Shifts shifts(*network, signatures, model.count("hidden"));
  for (std::size_t first = 0; first < rows.size(); first += network_batch) {
    const auto batch = std::span(rows).subspan(first, std::min(network_batch, rows.size() - first));
    const Matrix<float> drives = network->drives(cohort.data, batch);
    const Matrix<float> states = network->last_layer(drives);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      for_each_one(cohort.sga.row(batch[i]), [&](Index j) {
        ++carriers[j];
        if (has_weight[j]) shifts.add(j, drives.row(i), states.row(i));
      });
    }
    shifts.flush();
  }
  for (std::size_t j = 0; j < carriers.size(); ++j) {
    for (float& sum : shifts.sums.row(j)) sum /= static_cast<float>(std::max<Index>(1, carriers[j]));
  }
  model.arrays["carriers"] = as_row(carriers);
  model.arrays["carrier_shifts"] = std::move(shifts.sums);
}

}  // namespace oncoloom::rinn
