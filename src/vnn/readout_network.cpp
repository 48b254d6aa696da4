#include "oncoloom/vnn/readout_network.hpp"

#include <cmath>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::vnn {
namespace {

using compute::readout_width;

/// The noise's share of the variance within drugs. The likelihood would put it near a half, but responses
/// have heavier tails than it assumes, and this validates better.
constexpr float noise_share = 0.65F;
/// On the root's squared state. It is worth so many measurements at a drug's mean, and keeps the network
/// from memorising the noise of a cell line that has few.
constexpr double state_penalty = 40;
/// The hierarchy was fitted to the same responses, so the final coefficients are shrunk a little more.
constexpr float final_noise_share = 1;

}  // namespace

ReadoutNetwork::ReadoutNetwork(Ontology ontology, BitMatrix genotypes, const Measured& measured,
                               Random* random)
    : ontology_(std::move(ontology)),
      genotypes_(std::move(genotypes)),
      measured_(measured),
      hierarchy_(ontology_, parameters_, genotypes_.rows(), Hierarchy::Bias::each_neuron, random),
      values_(1, measured.responses.size()),
      prior_mean_(1, readout_width),
      coefficients_(measured.drugs.size(), readout_width),
      scratch_((compute::readout_parts + 1) * genotypes_.rows(), compute::case_stride),
      starts_(measured.starts),
      cases_(measured.cases) {
  hierarchy_.load(genotypes_, all_indices(genotypes_.rows()));
  const compute::Tensor once_each(1, genotypes_.rows());
  compute::fill(once_each, 1);
  hierarchy_.weigh({.counts = once_each, .rows = genotypes_.rows()});

  double between_drugs = 0;
  for (const double mean : measured.drug_means) between_drugs += std::pow(mean - measured.mean, 2);
  between_drugs /= static_cast<double>(measured.drugs.size()) * measured.variance;
  prior_ = {.means = {prior_mean_.address, measured.drugs.size(), readout_width, 0}, .noise = noise_share};
  prior_.variances.fill(1);
  prior_.variances[0] = static_cast<float>(std::max(1.0, between_drugs));

  double log_penalties = 0;
  for (const float variance : prior_.variances) log_penalties += std::log(prior_.noise / variance);
  const double sd = std::sqrt(measured.variance);
  std::vector<float> values;
  for (std::size_t d = 0; d < measured.drugs.size(); ++d) {
    double constant = constants_.back() - prior_.noise * log_penalties;
    for (Index entry = measured.starts[d]; entry < measured.starts[d + 1]; ++entry) {
      const double value = values.emplace_back((measured.responses[entry] - measured.mean) / sd);
      constant += value * value;
    }
    constants_.push_back(constant);
  }
  compute::upload(values, values_);
}

ReadoutNetwork::ReadoutNetwork(const Saved& saved, const Measured& measured)
    : ReadoutNetwork(saved.ontology, saved.genotypes, measured, nullptr) {
  parameters_.load(saved.weights);
  compute::upload(saved.prior_mean.flat(), prior_mean_);
}

double ReadoutNetwork::forward(Index first_drug, Index drugs, compute::View delta) {
  drugs = std::min(drugs, static_cast<Index>(measured_.drugs.size()) - first_drug);
  const double count = measured_.starts[first_drug + drugs] - measured_.starts[first_drug];
  // Every pass sees every cell line, so the statistics are those of a population and prediction can reuse
  // them.
  hierarchy_.forward({.momentum = 1, .of_sample = false});
  prior_.state_penalty = static_cast<float>(state_penalty * count / measured_.starts.back());
  compute::fit_readout({starts_.range(first_drug, drugs + 1), cases_, values_}, prior_,
                       hierarchy_.root_state(), scratch_, coefficients_.row_range(first_drug, drugs), delta,
                       static_cast<float>(1 / count), total_);
  return total_.take() + (constants_[first_drug + drugs] - constants_[first_drug]) / count;
}

double ReadoutNetwork::loss() { return forward(0, absent, {}); }

double ReadoutNetwork::step(nn::Optimiser& optimiser, Index first_drug, Index drugs) {
  const double value = forward(first_drug, drugs, hierarchy_.root_delta());
  hierarchy_.backward(0, optimiser);
  return value;
}

void ReadoutNetwork::update_prior() {
  // One more drug, at zero, keeps the mean finite where there are few.
  compute::sum_rows(coefficients_, prior_mean_);
  Matrix<float> mean = compute::download(prior_mean_);
  for (float& sum : mean.flat()) sum /= static_cast<float>(coefficients_.rows + 1);
  compute::upload(mean.flat(), prior_mean_);
}

Matrix<float> ReadoutNetwork::coefficients(const Matrix<float>* prior_means) {
  const compute::FlushDenormals flush;
  const compute::ReadoutPrior shared = prior_;
  const compute::Tensor own = prior_means != nullptr ? compute::Tensor(*prior_means) : compute::Tensor();
  if (prior_means != nullptr) prior_.means = own;
  prior_.noise = final_noise_share;
  loss();
  prior_ = shared;
  return compute::download(coefficients_);
}

ReadoutNetwork::Saved ReadoutNetwork::compacted() {
  loss();  // brings the running statistics up to date
  Saved saved{.prior_mean = compute::download(prior_mean_)};
  parameters_.store(saved.weights);
  saved.ontology = hierarchy_.compact(saved.weights);
  saved.genotypes = genotypes_.select(all_indices(genotypes_.rows()),
                                      NameIndex(ontology_.genes).find(saved.ontology.genes));
  return saved;
}

}  // namespace oncoloom::vnn
