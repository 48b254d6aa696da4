#pragma once

#include <array>
#include <span>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/nn/layers.hpp"

namespace oncoloom::cevae {

/// One gene's question: the proxies x, the treatment m and the outcome y.
struct Problem {
  BitMatrix binary;     ///< Samples x 0/1 proxies.
  Matrix<float> reals;  ///< Samples x standardised real proxies.
  Indices treatment;    ///< 0 or 1.
  std::vector<double> outcome;
};

struct Architecture {
  std::size_t hidden = 200;
  std::size_t latent = 20;
};

/// CEVAE: a decoder p(x|z) p(m|z) p(y|z,m), an encoder q(z|x,y,m), and the auxiliary q(m|x) and q(y|x,m).
/// The encoder trains on the observed m and y.
class Network {
 public:
  static constexpr std::size_t draws = 100;

  /// `problem` must outlive it, with its outcome standardised.
  Network(const Problem& problem, const Architecture& architecture, std::size_t batch, Random& random);

  [[nodiscard]] nn::Parameters& parameters() { return parameters_; }

  /// One step on the negative ELBO plus both auxiliary terms, summed over `rows`.
  void step(std::span<const Index> rows, Random& noise, nn::Optimiser& optimiser, compute::Total& loss);
  /// -ln p(x,m,y|z) - ln p(z) + ln q(z) at the encoder's mean, summed over `rows`.
  [[nodiscard]] double validation_loss(std::span<const Index> rows);
  /// Each sample's effect: the mean of f1(z) - f0(z) over draws of m, y and z given x alone.
  [[nodiscard]] std::vector<double> effects(Random& noise, Monitor& monitor);

 private:
  /// A first layer on x, and its activation.
  struct Entry {
    nn::InputLayer layer;
    compute::Tensor out, slopes, delta;
    std::size_t reals;  ///< How many columns of reals_ it reads; the last is y.
  };
  /// A network for each arm. A batch has its untreated rows first, so each row visits only its own.
  using Twin = std::array<nn::Mlp, 2>;
  struct Builder;

  Network(const Problem& problem, const Architecture& architecture, Builder&& build);

  void load(std::span<const Index> rows);
  [[nodiscard]] nn::View batch(nn::View all) const { return all.top(rows_.size); }
  [[nodiscard]] nn::View arm(nn::View all, std::size_t treated) const;
  nn::View enter(const Entry& entry) const;
  void leave(const Entry& entry, nn::Optimiser& optimiser) const;
  void forward(const Twin& twin, nn::View input, nn::View out) const;
  void backward(const Twin& twin, nn::View input, nn::View out_delta, nn::View input_delta, nn::Write write,
                nn::Optimiser& optimiser) const;
  /// Where the network is large enough, one thread keeps to the encoder and p(x|z), and another to the rest.
  template <class First, class Second>
  void side_by_side(const First& first, const Second& second) const;
  void encode() const;
  void decode_proxies(compute::Total& loss) const;
  void decode_treatment_and_outcome(compute::Total& loss) const;
  /// q(y|x,m)'s shared layers.
  nn::View predictor_trunk() const;
  void outcome_loss(nn::View predicted, compute::Total& loss) const;
  void step_propensity(nn::Optimiser& optimiser, compute::Total& loss) const;

  const Problem& problem_;
  nn::Parameters parameters_;
  Entry qm_entry_, qy_entry_, qz_entry_;
  nn::Mlp qm_, qy_trunk_, qz_trunk_, px_, pm_;
  Twin qy_, qz_, py_;

  compute::SparseRows sparse_x_;
  compute::PackedRows packed_x_, packed_m_;
  compute::Tensor all_reals_;  ///< The real proxies, then y.
  Indices ordered_;
  std::size_t untreated_ = 0;
  compute::IndexBuffer rows_;
  compute::Tensor reals_, trunk_, trunk_delta_, posterior_, noise_, z_, z_delta_, x_out_, m_out_, y_out_;
  // The second thread's own.
  compute::Tensor qy_trunk_out_, qy_trunk_delta_, qy_out_, second_z_delta_;
  compute::Total second_loss_;
};

}  // namespace oncoloom::cevae
