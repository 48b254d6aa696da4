#include "oncoloom/rinn/predict.hpp"

#include "oncoloom/compute/activation.hpp"
#include "oncoloom/core/join.hpp"

namespace oncoloom::rinn {

Predictor::Predictor(const Archive& model, const BinaryTable& sga, const Sheet* covariates,
                     Monitor& monitor) {
  check_model(model);
  const Description description = Description::load(model);
  description.check_covariates(covariates);
  std::vector<const Labels*> tables{&sga};
  if (covariates != nullptr) tables.push_back(covariates);
  Join join = join_samples(tables, monitor);
  labels_ = {.samples = std::move(join.samples), .features = description.outputs};
  data_.sga = compute::SparseRows(sga.aligned(join.rows[0], description.inputs));
  if (covariates != nullptr) {
    data_.covariates = compute::Tensor(description.encode(*covariates, join.rows[1]).cast<float>());
  }
  network_ = load_network(model);
}

std::size_t Predictor::block() const {
  return network_batch * std::max<std::size_t>(1, (1U << 20) / network_batch / labels_.features.size());
}

Matrix<float> Predictor::probabilities(std::span<const Index> rows) {
  constexpr std::size_t piece = 4096;
  Matrix<float> all = network_->logits(data_, rows);
  const compute::Tensor values(1, piece);
  const compute::Tensor slopes(1, piece);
  for (std::size_t first = 0; first < all.size(); first += piece) {
    const std::span<float> some = all.flat().subspan(first, std::min(piece, all.size() - first));
    compute::upload(some, values.left(some.size()));
    compute::activate(compute::Activation::sigmoid, values, slopes);
    std::copy_n(compute::download(values).data(), some.size(), some.data());
  }
  return all;
}

}  // namespace oncoloom::rinn
