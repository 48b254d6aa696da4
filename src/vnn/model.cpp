#include "oncoloom/vnn/model.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/weights.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/vnn/network.hpp"

namespace oncoloom::vnn {
namespace {

using compute::term_width;

/// Memory grows with terms x cell lines, so a pass takes a limited number.
constexpr std::size_t cells_at_once = 512;

/// Format 1 kept the whole ontology, with zeros for the pruned links.
void compact_format_1(Archive& model, Description& description) {
  nn::Parameters parameters;
  Hierarchy hierarchy(description.ontology, parameters, 1, Hierarchy::Bias::none, nullptr);
  parameters.load(model);
  hierarchy.load(BitMatrix(1, description.ontology.genes.size()), all_indices(1));
  description.ontology = hierarchy.compact(model);
  description.store(model);
}

/// A row for each drug of `data`, from its name or else its fingerprint.
Matrix<float> weights_for(const Readout& readout, const Data& data) {
  const Indices known = NameIndex(readout.drugs).find(data.drug_names);
  const Matrix<float> of_new = readout.of_new_drugs(data.fingerprints.select_rows(
      indices_where(known.size(), [&](Index d) { return known[d] == absent; })));
  Matrix<float> weights(known.size(), readout.weights.cols());
  for (std::size_t d = 0, next = 0; d < known.size(); ++d) {
    std::ranges::copy(known[d] != absent ? readout.weights.row(known[d]) : of_new.row(next++),
                      weights.row(d).begin());
  }
  return weights;
}

}  // namespace

Model::Model(Archive archive) : archive_(std::move(archive)), description_(Description::load(archive_)) {
  require_finite_weights(archive_);
  if (!archive_.arrays.contains("terms.bias")) compact_format_1(archive_, description_);
  if (archive_.arrays.contains("readout")) {
    readout_ = Readout::load(archive_, description_);
    evidence_ = Evidence::load(archive_);
  }
}

std::size_t Model::size() const {
  std::size_t count = readout_ ? readout_->weights.size() + readout_->similarity_weights.size() : 0;
  for (const auto& [name, array] : archive_.arrays) {
    if (name.starts_with("terms.") || name.starts_with("drug.") || name.starts_with("final.")) {
      count += archive_.array<float>(name).size();
    }
  }
  return count;
}

Matrix<float> Model::states(const BitMatrix& genotypes, std::size_t first_term) const {
  nn::Parameters parameters;
  Hierarchy hierarchy(ontology(), parameters, std::min(genotypes.rows(), cells_at_once),
                      Hierarchy::Bias::each_neuron, nullptr);
  parameters.load(archive_);
  Matrix<float> all((ontology().terms.size() - first_term) * term_width, genotypes.rows());
  nn::for_each_batch(all_indices(genotypes.rows()), cells_at_once,
                     [&](std::span<const Index> cells, std::size_t first) {
                       hierarchy.load(genotypes, cells);
                       hierarchy.forward();
                       for (std::size_t row = 0; row < all.rows(); row += term_width) {
                         const Matrix<float> state = hierarchy.state(first_term + row / term_width);
                         for (std::size_t k = 0; k < term_width; ++k) {
                           std::ranges::copy(state.row(k), all.row(row + k).subspan(first).begin());
                         }
                       }
                     });
  return all;
}

Indices Model::screened(const Data& data) const {
  if (!readout_) return {};
  const Indices known = NameIndex(readout_->cells).find(data.cell_names);
  return indices_where(known.size(), [&](Index cell) {
    return known[cell] != absent &&
           readout_->checksums[known[cell]] == Readout::checksum(data.genotypes.row(cell));
  });
}

std::vector<float> Model::predict(const Data& data) const {
  return readout_ ? predict_by_readout(*readout_, data, screened(data)) : predict_as_drugcell(data);
}

std::vector<float> Model::predict_as_new(const Data& data) const {
  return readout_ ? predict_by_readout(*readout_, data, {}) : predict_as_drugcell(data);
}

std::vector<float> Model::predict_by_readout(const Readout& readout, const Data& data,
                                             const Indices& known) const {
  const Indices place = positions_in(known, data.cell_names.size());
  const Matrix<float> roots =
      states(data.genotypes.select_rows(known), ontology().terms.size() - 1).transposed();
  // A marker that was not assayed is taken at its frequency, which adds nothing.
  Matrix<float> markers(data.cell_names.size(), readout.markers.size());
  for (std::size_t m = 0; m < markers.cols(); ++m) {
    if (std::ranges::binary_search(data.unassayed, readout.markers[m])) continue;
    for (std::size_t cell = 0; cell < markers.rows(); ++cell) {
      const double altered = data.genotypes(cell, readout.markers[m]) ? 1 : 0;
      markers(cell, m) = static_cast<float>(evidence_.slope * (altered - readout.marker_frequencies[m]));
    }
  }
  const Matrix<float> weights = weights_for(readout, data);
  std::vector<float> predicted(data.size());
  parallel_blocks(data.size(), 1 << 16, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      const Index cell = data.cells[i];
      const bool is_new = place[cell] == absent;
      const std::span<const float> read = is_new ? markers.row(cell) : roots.row(place[cell]);
      const float* own = &weights(data.drugs[i], is_new ? Readout::mean : Readout::level);
      predicted[i] = own[0] + std::transform_reduce(read.begin(), read.end(), own + 1, 0.0F);
    }
  });
  return predicted;
}

std::vector<float> Model::predict_as_drugcell(const Data& data) const {
  const Capacity capacity{std::min<std::size_t>(data.size(), 1 << 17),
                          std::min(data.genotypes.rows(), cells_at_once), data.fingerprints.rows()};
  Network network(ontology(), description_.bits.size(), capacity, Hierarchy::Bias::each_neuron, nullptr);
  network.parameters().load(archive_);
  Batch batch(data, std::vector<float>(data.size()), capacity);
  const Indices order = ordered_by(data.cells, data.cell_names.size(), all_indices(data.size()));

  std::vector<float> predicted(data.size());
  for (std::size_t first = 0; first < order.size();) {
    std::size_t end = first;
    while (end < order.size() && end - first < capacity.rows &&
           data.cells[order[end]] < data.cells[order[first]] + capacity.cells) {
      ++end;
    }
    batch.load(std::span(order).subspan(first, end - first));
    const Matrix<float> outputs = network.predict(batch);
    for (const float output : outputs.flat()) {
      predicted[order[first++]] = static_cast<float>(description_.shift + description_.scale * output);
    }
  }
  return predicted;
}

}  // namespace oncoloom::vnn
