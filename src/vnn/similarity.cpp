#include "vnn/similarity.hpp"

#include <algorithm>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/solve.hpp"

namespace oncoloom::vnn {
namespace {

/// The variance that structure leaves unexplained, beside one for what it explains.
constexpr double ridge = 0.5;
/// The work grows with the cube of their number, so a larger screen uses its best-measured drugs.
constexpr std::size_t max_landmarks = 2000;

Matrix<double> tanimoto(const BitMatrix& drugs, const BitMatrix& others) {
  Indices sizes;
  for (std::size_t j = 0; j < others.rows(); ++j) sizes.push_back(compute::count_ones(others.row(j)));
  Matrix<double> similarity(drugs.rows(), others.rows());
  Indices shared(others.rows());
  for (std::size_t i = 0; i < drugs.rows() && others.rows() > 0; ++i) {
    const Index size = compute::count_ones(drugs.row(i));
    compute::count_shared(drugs.row(i), others, 0, shared);
    for (std::size_t j = 0; j < others.rows(); ++j) {
      similarity(i, j) = shared[j] / std::max<double>(1, size + sizes[j] - shared[j]);
    }
  }
  return similarity;
}

Matrix<float> interpolate(const BitMatrix& drugs, const BitMatrix& landmarks, const Matrix<float>& fitted) {
  const Matrix<float> weights = fitted.select_rows(all_indices(landmarks.rows())).transposed();
  const std::span<const float> mean = fitted.row(landmarks.rows());
  const Indices all = all_indices(drugs.rows());
  Matrix<float> rows(drugs.rows(), fitted.cols());
  parallel_blocks(drugs.rows(), 64, [&](std::size_t first, std::size_t count) {
    Matrix<double> sums(count, rows.cols());
    compute::dot_rows(weights, tanimoto(drugs.select_rows(std::span(all).subspan(first, count)), landmarks),
                      sums);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < rows.cols(); ++k)
        rows(first + i, k) = static_cast<float>(mean[k] + sums(i, k));
    }
  });
  return rows;
}

}  // namespace

Matrix<float> Readout::of_new_drugs(const BitMatrix& fingerprints) const {
  return interpolate(fingerprints, landmarks, similarity_weights);
}

SimilarDrugs::SimilarDrugs(BitMatrix fingerprints, const Measured& measured)
    : fingerprints_(std::move(fingerprints)) {
  std::vector<double> counts;
  for (std::size_t d = 0; d < measured.drugs.size(); ++d)
    counts.push_back(measured.starts[d + 1] - measured.starts[d]);
  landmarks_ = largest(counts, fingerprints_.cols() > 0 ? max_landmarks : 0);
  std::ranges::sort(landmarks_);
  const BitMatrix own = fingerprints_.select_rows(landmarks_);
  inverse_ = learn::invert_with_ridge(tanimoto(own, own), ridge);
}

Matrix<float> SimilarDrugs::fit(const Matrix<float>& values) const {
  const Matrix<double> all = values.cast<double>();
  std::vector<double> mean(all.cols());
  for (std::size_t d = 0; d < all.rows(); ++d)
    compute::add_scaled(1 / static_cast<double>(all.rows()), all.row(d), mean);
  Matrix<double> centred = all.select_rows(landmarks_);
  for (std::size_t i = 0; i < centred.rows(); ++i) compute::add_scaled(-1, mean, centred.row(i));
  Matrix<double> weights(landmarks_.size() + 1, all.cols());
  compute::dot_rows(centred.cast<float>().transposed(), inverse_, weights);
  std::ranges::copy(mean, weights.row(landmarks_.size()).begin());
  return weights.cast<float>();
}

Matrix<float> SimilarDrugs::expected(const Matrix<float>& values) const {
  const Matrix<float> weights = fit(values);
  Matrix<float> rows = interpolate(fingerprints_, fingerprints_.select_rows(landmarks_), weights);
  // A landmark must not vouch for itself, and leaving one out has a closed form.
  for (std::size_t i = 0; i < landmarks_.size(); ++i) {
    for (std::size_t k = 0; k < rows.cols(); ++k) {
      rows(landmarks_[i], k) = values(landmarks_[i], k) - static_cast<float>(weights(i, k) / inverse_(i, i));
    }
  }
  return rows;
}

void SimilarDrugs::add_to(Readout& readout) const {
  readout.landmarks = fingerprints_.select_rows(landmarks_);
  readout.similarity_weights = fit(readout.weights);
}

}  // namespace oncoloom::vnn
