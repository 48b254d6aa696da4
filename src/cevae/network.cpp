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
      y_out_(build.rows, 1),
      qy_trunk_out_(build.rows, architecture.hidden),
      qy_trunk_delta_(build.rows, architecture.hidden),
      qy_out_(build.rows, 1),
      second_z_delta_(build.rows, architecture.latent) {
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
  entry.layer.forward({&sparse_x_, rows_, batch(reals_).left(entry.reals)}, batch(entry.out),
                      {elu, entry.slopes});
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

template <class First, class Second>
void Network::side_by_side(const First& first, const Second& second) const {
  compute::side_by_side(rows_.size * trunk_.cols * trunk_.cols, first, second);
}

void Network::decode_proxies(compute::Total& loss) const {
  const std::size_t bits = problem_.binary.cols();
  const std::size_t reals = problem_.reals.cols();
  px_.forward(batch(z_), batch(x_out_));
  compute::bernoulli_loss(batch(x_out_).left(bits), {&packed_x_, rows_}, 1, &loss);
  compute::gaussian_loss(batch(x_out_).col_range(bits, 2 * reals), batch(reals_).left(reals), &loss);
}

void Network::decode_treatment_and_outcome(compute::Total& loss) const {
  pm_.forward(batch(z_), batch(m_out_));
  compute::bernoulli_loss(batch(m_out_), {&packed_m_, rows_}, 1, &loss);
  forward(py_, z_, y_out_);
  outcome_loss(y_out_, loss);
}

View Network::predictor_trunk() const {
  qy_trunk_.forward(enter(qy_entry_), batch(qy_trunk_out_));
  return batch(qy_trunk_out_);
}

void Network::outcome_loss(View predicted, compute::Total& loss) const {
  compute::squared_loss(batch(predicted), reals_.col_range(problem_.reals.cols(), 1), 0.5F, &loss);
}

void Network::step_propensity(nn::Optimiser& optimiser, compute::Total& loss) const {
  const View entered = enter(qm_entry_);
  qm_.forward(entered, batch(m_out_));
  compute::bernoulli_loss(batch(m_out_), {&packed_m_, rows_}, 1, &loss);
  qm_.backward(entered, batch(m_out_), batch(qm_entry_.delta), Write::replace, optimiser);
  leave(qm_entry_, optimiser);
}

void Network::step(std::span<const Index> rows, Random& noise, nn::Optimiser& optimiser,
                   compute::Total& loss) {
  load(rows);
  side_by_side(
      [&] {
        encode();
        compute::sample_gaussian(posterior_, noise.next(), batch(noise_), batch(z_), &loss);
      },
      [&] {
        forward(qy_, predictor_trunk(), qy_out_);
        outcome_loss(qy_out_, second_loss_);
      });
  side_by_side(
      [&] {
        decode_proxies(loss);
        px_.backward(batch(z_), batch(x_out_), batch(z_delta_), Write::replace, optimiser);
      },
      [&] {
        decode_treatment_and_outcome(second_loss_);
        pm_.backward(batch(z_), batch(m_out_), batch(second_z_delta_), Write::replace, optimiser);
        backward(py_, z_, y_out_, second_z_delta_, Write::add, optimiser);
        step_propensity(optimiser, second_loss_);
      });
  side_by_side(
      [&] {
        compute::add(second_z_delta_, batch(z_delta_));
        compute::sample_gaussian_backward(posterior_, batch(noise_), z_delta_);
        backward(qz_, trunk_, posterior_, trunk_delta_, Write::replace, optimiser);
        qz_trunk_.backward(batch(qz_entry_.out), batch(trunk_delta_), batch(qz_entry_.delta), Write::replace,
                           optimiser);
        leave(qz_entry_, optimiser);
      },
      [&] {
        backward(qy_, qy_trunk_out_, qy_out_, qy_trunk_delta_, Write::replace, optimiser);
        qy_trunk_.backward(batch(qy_entry_.out), batch(qy_trunk_delta_), batch(qy_entry_.delta),
                           Write::replace, optimiser);
        leave(qy_entry_, optimiser);
      });
  compute::move_total(second_loss_, loss);
}

double Network::validation_loss(std::span<const Index> rows) {
  compute::Total loss;
  nn::for_each_batch(rows, z_.rows, [&](std::span<const Index> some, std::size_t) {
    load(some);
    encode();
    compute::gaussian_mode(posterior_, batch(z_), &loss);
    side_by_side([&] { decode_proxies(loss); }, [&] { decode_treatment_and_outcome(second_loss_); });
  });
  compute::move_total(second_loss_, loss);
  return loss.take();
}

std::vector<double> Network::effects(Random& noise, Monitor& monitor) {
  const compute::FlushDenormals flush;
  const auto both_arms = [&](const Twin& twin, View input) {
    side_by_side([&] { twin[0].forward(input, batch(y_out_)); },
                 [&] { twin[1].forward(input, batch(qy_out_)); });
    return std::array{compute::download(batch(y_out_)), compute::download(batch(qy_out_))};
  };
  std::vector<double> effects(problem_.outcome.size());
  nn::for_each_batch(
      all_indices(effects.size()), z_.rows, [&](std::span<const Index> samples, std::size_t first) {
        monitor.progress("reading out effects",
                         static_cast<double>(first) / static_cast<double>(effects.size()));
        load(samples);
        qm_.forward(enter(qm_entry_), batch(m_out_));
        const Matrix<float> logits = compute::download(batch(m_out_));
        const auto expected = both_arms(qy_, predictor_trunk());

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
