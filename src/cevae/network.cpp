#include "oncoloom/cevae/network.hpp"

#include <cmath>

#include "oncoloom/compute/loss.hpp"
#include "oncoloom/compute/sampling.hpp"
#include "oncoloom/learn/regression.hpp"
#include "oncoloom/nn/training.hpp"

namespace oncoloom::cevae {
namespace {

using compute::Tensor;
using nn::View;
using nn::Write;

constexpr compute::Activation elu = compute::Activation::elu;
constexpr nn::Penalty weight_decay{.l2 = 1e-4F};

Matrix<float> reals_and_outcome(const Problem& problem) {
  Matrix<float> all(problem.outcome.size(), problem.reals.cols() + 1);
  for (std::size_t i = 0; i < all.rows(); ++i) {
    std::ranges::copy(problem.reals.row(i), all.row(i).begin());
    all.row(i).back() = static_cast<float>(problem.outcome[i]);
  }
  return all;
}

BitMatrix as_column(const Indices& bits) {
  BitMatrix column(bits.size(), 1);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    if (bits[i] != 0) column.set(i, 0);
  }
  return column;
}

}  // namespace

/// Makes the layers: Xavier-normal weights, zero biases, and weight decay on both.
struct Network::Builder {
  nn::Parameters& parameters;
  Random& random;
  std::size_t rows;

  [[nodiscard]] nn::Weighting weighting(nn::Shape shape) const {
    return {nn::normal(random, std::sqrt(2 / static_cast<double>(shape.rows + shape.cols))),
            {},
            weight_decay,
            weight_decay};
  }
  [[nodiscard]] Entry entry(const std::string& name, std::size_t bits, std::size_t reals,
                            std::size_t width) const {
    return {
        nn::InputLayer(parameters, name + ".input", bits, {reals, width}, weighting({bits + reals, width})),
        Tensor(rows, width), Tensor(rows, width), Tensor(rows, width), reals};
  }
  [[nodiscard]] nn::Mlp mlp(const std::string& name, const std::vector<std::size_t>& widths,
                            bool activate_last = false) const {
    return {parameters, name, widths, {elu, activate_last, 0, rows, [this](nn::Shape shape) {
                                         return weighting(shape);
                                       }}};
  }
  [[nodiscard]] Twin twin(const std::string& name, const std::vector<std::size_t>& widths) const {
    return {mlp(name + ".wild", widths), mlp(name + ".mutant", widths)};
  }
};

Network::Network(const Problem& problem, const Architecture& architecture, std::size_t batch, Random& random)
    : Network(problem, architecture, Builder{parameters_, random, std::max(batch, draws)}) {}

Network::Network(const Problem& problem, const Architecture& architecture, Builder&& build)
    : problem_(problem),
      qm_entry_(build.entry("qm", problem.binary.cols(), problem.reals.cols(), architecture.hidden)),
      qy_entry_(build.entry("qy_trunk", problem.binary.cols(), problem.reals.cols(), architecture.hidden)),
      qz_entry_(
          build.entry("qz_trunk", problem.binary.cols(), problem.reals.cols() + 1, architecture.hidden)),
      qm_(build.mlp("qm", {architecture.hidden, 1})),
      qy_trunk_(build.mlp("qy_trunk", {architecture.hidden, architecture.hidden}, true)),
      qz_trunk_(build.mlp("qz_trunk", {architecture.hidden, architecture.hidden}, true)),
      px_(build.mlp("px", {architecture.latent, architecture.hidden, architecture.hidden, architecture.hidden,
                           problem.binary.cols() + 2 * problem.reals.cols()})),
      pm_(build.mlp("pm", {architecture.latent, architecture.hidden, 1})),
      qy_(build.twin("qy", {architecture.hidden, architecture.hidden, 1})),
      qz_(build.twin("qz", {architecture.hidden, architecture.hidden, 2 * architecture.latent})),
      py_(build.twin(
          "py", {architecture.latent, architecture.hidden, architecture.hidden, architecture.hidden, 1})),
      sparse_x_(problem.binary),
      packed_x_(problem.binary),
      packed_m_(as_column(problem.treatment)),
      all_reals_(reals_and_outcome(problem)),
      rows_(build.rows),
      reals_(build.rows, all_reals_.cols),
      trunk_(build.rows, architecture.hidden),
      trunk_delta_(build.rows, architecture.hidden),
      posterior_(build.rows, 2 * architecture.latent),
      noise_(build.rows, architecture.latent),
      z_(build.rows, architecture.latent),
      z_delta_(build.rows, architecture.latent),
      x_out_(build.rows, problem.binary.cols() + 2 * problem.reals.cols()),
      m_out_(build.rows, 1),
      y_out_(build.rows, 1) {
  ordered_.reserve(build.rows);
}

void Network::load(std::span<const Index> rows) {
  ordered_.clear();
  for (const Index treated : {0U, 1U}) {
    untreated_ = ordered_.size();
    for (const Index row : rows) {
      if (problem_.treatment[row] == treated) ordered_.push_back(row);
    }
  }
  rows_.assign(ordered_);
  compute::gather_rows(all_reals_, rows_, reals_);
}

View Network::arm(View all, std::size_t treated) const {
  return treated == 0 ? all.top(untreated_) : all.row_range(untreated_, rows_.size - untreated_);
}

View Network::enter(const Entry& entry) const {
  entry.layer.forward({&sparse_x_, rows_, batch(reals_).left(entry.reals)}, batch(entry.out));
  compute::activate(elu, batch(entry.out), entry.slopes);
  return batch(entry.out);
}

void Network::leave(const Entry& entry, nn::Optimiser& optimiser) const {
  compute::apply_slopes(entry.slopes, batch(entry.delta));
  entry.layer.backward({&sparse_x_, rows_, batch(reals_).left(entry.reals)}, batch(entry.delta), optimiser);
}

void Network::forward(const Twin& twin, View input, View out) const {
  for (const std::size_t m : {0U, 1U}) twin[m].forward(arm(input, m), arm(out, m));
}

void Network::backward(const Twin& twin, View input, View out_delta, View input_delta, Write write,
                       nn::Optimiser& optimiser) const {
  for (const std::size_t m : {0U, 1U}) {
    twin[m].backward(arm(input, m), arm(out_delta, m), arm(input_delta, m), write, optimiser);
  }
}

void Network::encode() const {
  qz_trunk_.forward(enter(qz_entry_), batch(trunk_));
  forward(qz_, trunk_, posterior_);
}

void Network::decode(compute::Total& loss) const {
  const std::size_t bits = problem_.binary.cols();
  const std::size_t reals = problem_.reals.cols();
  px_.forward(batch(z_), batch(x_out_));
  compute::bernoulli_loss(batch(x_out_).left(bits), {&packed_x_, rows_}, 1, &loss);
  compute::gaussian_loss(batch(x_out_).col_range(bits, 2 * reals), batch(reals_).left(reals), &loss);
  pm_.forward(batch(z_), batch(m_out_));
  compute::bernoulli_loss(batch(m_out_), {&packed_m_, rows_}, 1, &loss);
  forward(py_, z_, y_out_);
  compute::squared_loss(batch(y_out_), reals_.col_range(reals, 1), 0.5F, &loss);
}

void Network::step_auxiliary(nn::Optimiser& optimiser, compute::Total& loss) const {
  const View for_m = enter(qm_entry_);
  qm_.forward(for_m, batch(m_out_));
  compute::bernoulli_loss(batch(m_out_), {&packed_m_, rows_}, 1, &loss);
  qm_.backward(for_m, batch(m_out_), batch(qm_entry_.delta), Write::replace, optimiser);
  leave(qm_entry_, optimiser);

  const View for_y = enter(qy_entry_);
  qy_trunk_.forward(for_y, batch(trunk_));
  forward(qy_, trunk_, y_out_);
  compute::squared_loss(batch(y_out_), reals_.col_range(problem_.reals.cols(), 1), 0.5F, &loss);
  backward(qy_, trunk_, y_out_, trunk_delta_, Write::replace, optimiser);
  qy_trunk_.backward(for_y, batch(trunk_delta_), batch(qy_entry_.delta), Write::replace, optimiser);
  leave(qy_entry_, optimiser);
}

void Network::step(std::span<const Index> rows, Random& noise, nn::Optimiser& optimiser,
                   compute::Total& loss) {
  load(rows);
  step_auxiliary(optimiser, loss);
  encode();
  compute::sample_gaussian(posterior_, noise.next(), batch(noise_), batch(z_), &loss);
  decode(loss);

  px_.backward(batch(z_), batch(x_out_), batch(z_delta_), Write::replace, optimiser);
  pm_.backward(batch(z_), batch(m_out_), batch(z_delta_), Write::add, optimiser);
  backward(py_, z_, y_out_, z_delta_, Write::add, optimiser);
  compute::sample_gaussian_backward(posterior_, batch(noise_), z_delta_);
  backward(qz_, trunk_, posterior_, trunk_delta_, Write::replace, optimiser);
  qz_trunk_.backward(batch(qz_entry_.out), batch(trunk_delta_), batch(qz_entry_.delta), Write::replace,
                     optimiser);
  leave(qz_entry_, optimiser);
}

double Network::validation_loss(std::span<const Index> rows) {
  compute::Total loss;
  nn::for_each_batch(rows, z_.rows, [&](std::span<const Index> some, std::size_t) {
    load(some);
    encode();
    compute::gaussian_mode(posterior_, batch(z_), &loss);
    decode(loss);
  });
  return loss.take();
}

std::vector<double> Network::effects(Random& noise, Monitor& monitor) {
  const compute::FlushDenormals flush;
  const auto both_arms = [&](const Twin& twin, View input) {
    std::array<Matrix<float>, 2> outcomes;
    for (const std::size_t m : {0U, 1U}) {
      twin[m].forward(input, batch(y_out_));
      outcomes[m] = compute::download(batch(y_out_));
    }
    return outcomes;
  };
  std::vector<double> effects(problem_.outcome.size());
  nn::for_each_batch(
      all_indices(effects.size()), z_.rows, [&](std::span<const Index> samples, std::size_t first) {
        monitor.progress("reading out effects",
                         static_cast<double>(first) / static_cast<double>(effects.size()));
        load(samples);
        qm_.forward(enter(qm_entry_), batch(m_out_));
        const Matrix<float> logits = compute::download(batch(m_out_));
        qy_trunk_.forward(enter(qy_entry_), batch(trunk_));
        const auto expected = both_arms(qy_, batch(trunk_));

        // One sample's draws make one batch, with those that came out untreated first.
        std::vector<float> drawn(draws);
        for (std::size_t i = 0; i < ordered_.size(); ++i) {
          rows_.assign(Indices(draws, ordered_[i]));
          compute::gather_rows(all_reals_, rows_, reals_);
          const double propensity = learn::sigmoid(logits(i, 0));
          untreated_ = 0;
          for (std::size_t d = 0; d < draws; ++d) untreated_ += noise.chance(propensity) ? 0 : 1;
          for (std::size_t d = 0; d < draws; ++d) {
            drawn[d] = expected[d < untreated_ ? 0 : 1](i, 0) + static_cast<float>(noise.normal());
          }
          compute::upload(drawn, batch(reals_).col_range(problem_.reals.cols(), 1));
          encode();
          compute::sample_gaussian(posterior_, noise.next(), batch(noise_), batch(z_), nullptr);
          const auto outcomes = both_arms(py_, batch(z_));
          for (std::size_t d = 0; d < draws; ++d) {
            effects[ordered_[i]] += (outcomes[1](d, 0) - outcomes[0](d, 0)) / draws;
          }
        }
      });
  return effects;
}

}  // namespace oncoloom::cevae
