#include "rinn/fit.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "oncoloom/nn/resumption.hpp"

namespace oncoloom::rinn {
namespace {

constexpr double largest_idle_weight = 3e-3;

/// One network's two phases: descent at a steady rate, and settling as the rate falls to zero.
class Training {
 public:
  Training(const Cohort& cohort, const Roles& roles, const Architecture& shape, const Setting& setting,
           const Network::Start& start)
      : cohort_(cohort),
        roles_(roles),
        setting_(setting),
        l1_(start.l1),
        batch_(std::min(setting.batch, roles.training.size())),
        most_settling_(static_cast<std::size_t>(setting.settle * static_cast<double>(setting.epochs))),
        random_(*start.random),
        network_(shape, batch_, start),
        adam_(network_.parameters(), {.rate = setting.lr}),
        descent_(trainee(!roles.validation.empty()), adam_,
                 {.epochs = setting.epochs - most_settling_,
                  .batch = batch_,
                  .drop_last = true,
                  .patience = setting.patience,
                  .min_gain = 5e-5},
                 roles.training, random_) {
    if (setting.start == Start::cold) return;
    centre_outputs();
    // Adam moves a weight by about the rate in a step, and the weights need to move by about one.
    const std::size_t steps = (setting.epochs - most_settling_) * (roles.training.size() / batch_);
    rising_steps_ = std::min(1 / setting.lr, static_cast<double>(steps) / 3);
    prepare_step();
  }

  /// Adds the weights and the history to `model`.
  void run(Monitor& whole, Archive& model) {
    nn::Resumption monitor(whole, [this](nn::Snapshot& snapshot) { keep(snapshot); });
    const auto finish = [&](nn::Epochs& phase, Stage stage) {
      for (; !phase.finished(); phase.advance(stage)) monitor.between_rounds();
      return phase.history();
    };
    nn::History history = finish(descent_, {monitor, 0, 1 - setting_.settle});
    if (most_settling_ > 0) {
      history.append(finish(settling(), {monitor, 1 - setting_.settle, 1}));
      if (l1_ > 0)
        network_.zero_weights_below(static_cast<float>(std::min(setting_.lr, largest_idle_weight)));
    }
    network_.parameters().store(model);
    history.store(model);
  }

 private:
  /// Cancels what the hidden units' mean adds to the outputs. Otherwise the quickest way to undo it is to
  /// switch the units off, and a deep softplus network is slow to recover, or never does.
  void centre_outputs() {
    const Matrix<float> states =
        network_.last_layer(network_.drives(cohort_.data, std::span(roles_.training).first(batch_)));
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

  /// Follows the descent, in proportion to its length, on the validation rows too.
  nn::Epochs& settling() {
    if (settling_) return *settling_;
    const std::size_t done = descent_.history().loss.size();
    const auto in_proportion = std::ceil(static_cast<double>(done) * setting_.settle / (1 - setting_.settle));
    const std::size_t epochs = std::min(most_settling_, static_cast<std::size_t>(in_proportion));
    Indices rows = roles_.seen();
    settling_steps_ = epochs * (rows.size() / batch_);
    steps_ = 0;
    adam_.set_l1_share(1);
    return settling_.emplace(
        trainee(false), adam_,
        nn::Schedule{.epochs = epochs, .batch = batch_, .drop_last = true, .first_epoch = done + 1},
        std::move(rows), random_);
  }

  void prepare_step() {
    ++steps_;
    if (settling_) {
      adam_.set_rate(setting_.lr * std::pow(1 - steps_ / static_cast<double>(settling_steps_), 2));
    } else {
      adam_.set_l1_share(steps_ < rising_steps_ ? static_cast<float>(steps_ / rising_steps_) : 1);
    }
  }

  [[nodiscard]] double penalty() const { return l1_ * network_.sum_abs_w(); }

  // The gradient needs no logarithm, so only an epoch's last batch pays for the loss's value.
  [[nodiscard]] nn::Trainee trainee(bool validated) {
    nn::Trainee made{.parameters = &network_.parameters(),
                     .step =
                         [this](std::span<const Index> rows, bool last) {
                           network_.step(cohort_.data, rows, adam_, last ? &last_batch_ : nullptr);
                           prepare_step();
                         },
                     .loss = [this] { return last_batch_.take() + penalty(); }};
    if (validated) {
      made.validate = [this] { return network_.cross_entropy(cohort_.data, roles_.validation) + penalty(); };
    }
    return made;
  }

  void keep(nn::Snapshot& snapshot) {
    descent_.keep(snapshot);
    if (descent_.finished()) settling().keep(snapshot);
    network_.parameters().keep(snapshot);
    adam_.keep(snapshot);
    snapshot.keep(random_, steps_);
  }

  const Cohort& cohort_;
  const Roles& roles_;
  const Setting& setting_;
  double l1_;
  std::size_t batch_;
  std::size_t most_settling_;
  Random& random_;
  Network network_;
  nn::Adam adam_;
  compute::Total last_batch_;
  nn::Epochs descent_;
  std::optional<nn::Epochs> settling_;
  double steps_ = 0;  ///< Of the present phase.
  double rising_steps_ = 0;
  std::size_t settling_steps_ = 0;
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
  const double l1 = setting.l1.value_or(default_l1(roles.seen().size(), shape.outputs));
  const bool warm = setting.start == Start::warm;
  const Network::Start start{&random, static_cast<float>(l1),
                             warm || shape.covariates > 0 ? &baseline : nullptr, warm ? 0.3 : 1};

  Archive model;
  Training(cohort, roles, shape, setting, start).run(monitor, model);
  description.store(model);
  setting.store(model);
  model.set_number("l1", l1);
  return model;
}

}  // namespace oncoloom::rinn
