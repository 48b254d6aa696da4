#include "rinn/carriers.hpp"

namespace oncoloom::rinn {

void store_carriers(const Cohort& cohort, const Indices& rows, Archive& model) {
  const compute::FlushDenormals flush;
  const auto network = load_network(model);
  const Matrix<float>& signatures = model.array<float>("input.bits");
  const Indices carriers = cohort.sga.select_rows(rows).column_counts();
  Matrix<float> shifts(carriers.size(), model.count("hidden"));
  for (const Index row : rows) {
    Indices altered;
    for_each_one(cohort.sga.row(row), [&](Index j) { altered.push_back(j); });
    // The tumour without each of its alterations in turn, and last as it is.
    const Matrix<float> drive = network->drives(cohort.data, std::span(&row, 1));
    Matrix<float> drives(altered.size() + 1, drive.cols());
    for (std::size_t i = 0; i < altered.size(); ++i) {
      std::ranges::transform(drive.flat(), signatures.row(altered[i]), drives.row(i).begin(), std::minus());
    }
    std::ranges::copy(drive.flat(), drives.row(altered.size()).begin());
    const Matrix<float> states = network->last_layer(drives);
    for (std::size_t i = 0; i < altered.size(); ++i) {
      const auto count = static_cast<float>(carriers[altered[i]]);
      for (std::size_t h = 0; h < shifts.cols(); ++h) {
        shifts(altered[i], h) += (states(altered.size(), h) - states(i, h)) / count;
      }
    }
  }
  model.arrays["carriers"] = as_row(carriers);
  model.arrays["carrier_shifts"] = std::move(shifts);
}

}  // namespace oncoloom::rinn
