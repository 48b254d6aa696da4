#include "rinn/fit.hpp"

#include <cmath>
#include <numeric>

namespace oncoloom::rinn {
namespace {

/// A network with its optimiser, part of the way through training.
class Training {
 public:
  Training(const Cohort& cohort, const Architecture& shape, const Setting& setting, std::size_t batch,
           const Network::Start& start, Random& random)
      : cohort_(cohort),
        setting_(setting),
        l1_(start.l1),
        batch_(batch),
        random_(random),
        network_(shape, batch, start),
        adam_(network_.parameters(), {.rate = setting.lr}) {}

  [[nodiscard]] Network& network() { return network_; }

  /// Cancels what the hidden units' mean adds to the outputs. Otherwise the quickest way to undo it is to
  /// switch the units off, and a deep softplus network is slow to recover, or never does.
  void centre_outputs(const Indices& rows) {
    const Matrix<float> states =
        network_.last_layer(network_.drives(cohort_.data, std::span(rows).first(batch_)));
    Archive weights;
    network_.parameters().store(weights);
    const Matrix<float>& to_outputs = weights.array<float>("output.weights");
    const std::span<float> bias = std::get<Matrix<float>>(weights.arrays.at("output.bias")).flat();
    for (std::size_t unit = 0; unit < states.cols(); ++unit) {
      const std::vector<float> own = states.column(unit);
      const float mean = std::accumulate(own.begin(), own.end(), 0.0F) / static_cast<float>(own.size());
      for (std::size_t gene = 0; gene < bias.size(); ++gene) bias[gene] -= mean * to_outputs(unit, gene);
    }
    network_.parameters().load(weights);
  }

  nn::History descend(const Roles& roles, std::size_t epochs, Monitor& monitor) {
    // Adam moves a weight by about the rate in a step, and the weights need to move by about one.
    const std::size_t all_steps = epochs * (roles.training.size() / batch_);
    const double rising =
        setting_.start == Start::warm ? std::min(1 / setting_.lr, static_cast<double>(all_steps) / 3) : 0;
    double steps = 0;
    const auto raise_penalty = [&] {
      adam_.set_l1_share(++steps < rising ? static_cast<float>(steps / rising) : 1);
    };
    raise_penalty();
    nn::Trainee trainee = this->trainee(raise_penalty);
    if (!roles.validation.empty()) {
      trainee.validate = [&] { return network_.cross_entropy(cohort_.data, roles.validation) + penalty(); };
    }
    const nn::Schedule schedule{.epochs = epochs,
                                .batch = batch_,
                                .drop_last = true,
                                .patience = setting_.patience,
                                .min_gain = 5e-5};
    return nn::train(trainee, adam_, schedule, roles.training, random_, monitor);
  }

  /// Lowers the rate to zero, and then zeroes the weights that are within a step of it at the full rate.
  nn::History settle(const Indices& rows, std::size_t epochs, std::size_t first_epoch, Monitor& monitor) {
    const std::size_t steps = epochs * (rows.size() / batch_);
    std::size_t left = steps;
    adam_.set_l1_share(1);
    const nn::Trainee trainee = this->trainee([&] {
      adam_.set_rate(setting_.lr * std::pow(static_cast<double>(--left) / static_cast<double>(steps), 2));
    });
    const nn::Schedule schedule{
        .epochs = epochs, .batch = batch_, .drop_last = true, .first_epoch = first_epoch};
    nn::History history = nn::train(trainee, adam_, schedule, rows, random_, monitor);
    if (l1_ > 0) network_.zero_weights_below(static_cast<float>(std::min(setting_.lr, largest_idle_weight)));
    return history;
  }

 private:
  static constexpr double largest_idle_weight = 3e-3;

  [[nodiscard]] double penalty() const { return l1_ * network_.sum_abs_w(); }

  // The gradient needs no logarithm, so only an epoch's last batch pays for the loss's value.
  [[nodiscard]] nn::Trainee trainee(const std::function<void()>& after_step) {
    return {.parameters = &network_.parameters(),
            .step =
                [this, after_step](std::span<const Index> rows, bool last) {
                  network_.step(cohort_.data, rows, adam_, last ? &last_batch_ : nullptr);
                  after_step();
                },
            .loss = [this] { return last_batch_.take() + penalty(); }};
  }

  const Cohort& cohort_;
  const Setting& setting_;
  double l1_;
  std::size_t batch_;
  Random& random_;
  Network network_;
  nn::Adam adam_;
  compute::Total last_batch_;
};

}  // namespace

Archive fit(const Cohort& cohort, const Roles& roles, const Matrix<double>& baseline, const Setting& setting,
            Random random, Monitor& monitor) {
  Description description = cohort.description;
  Architecture& shape = description.architecture;
  shape.layers = setting.depth();
  shape.hidden = setting.hidden;
  shape.arch = setting.arch;
  shape.activation = setting.activation;
  const Indices seen = roles.seen();
  const double l1 = setting.l1.value_or(default_l1(seen.size(), shape.outputs));
  const bool warm = setting.start == Start::warm;
  const Network::Start start{&random, static_cast<float>(l1),
                             warm || shape.covariates > 0 ? &baseline : nullptr, warm ? 0.3 : 1};
  Training training(cohort, shape, setting, std::min(setting.batch, roles.training.size()), start, random);
  if (warm) training.centre_outputs(roles.training);

  const auto most_settling = static_cast<std::size_t>(setting.settle * static_cast<double>(setting.epochs));
  Stage descending(monitor, 0, 1 - setting.settle);
  nn::History history = training.descend(roles, setting.epochs - most_settling, descending);
  if (most_settling > 0) {
    const std::size_t done = history.loss.size();
    const auto in_proportion = std::ceil(static_cast<double>(done) * setting.settle / (1 - setting.settle));
    Stage settling(monitor, 1 - setting.settle, 1);
    history.append(training.settle(seen, std::min(most_settling, static_cast<std::size_t>(in_proportion)),
                                   done + 1, settling));
  }

  Archive model;
  description.store(model);
  setting.store(model);
  training.network().parameters().store(model);
  history.store(model);
  model.set_number("l1", l1);
  return model;
}

}  // namespace oncoloom::rinn
