#include <fmt/format.h>

#include <cmath>

#include "oncoloom/nn/palm.hpp"
#include "vnn/screen.hpp"

namespace oncoloom::vnn {
namespace {

constexpr float published_head_weight = 0.2F;
constexpr float published_step_size = 1e-3F;

constexpr std::size_t training_steps = 1500;
constexpr std::size_t pretraining_steps = 400;
constexpr std::size_t closing_steps = 1000;
constexpr float max_step_size = 100;
constexpr int palm_steps = 3;
constexpr std::size_t retraining_steps = 5;
constexpr double penalty_growth = 1.2;

/// One network, through the phases of its training.
class Trainer {
 public:
  Trainer(const Screen& screen, const Options& options, Random& random)
      : screen_(screen),
        options_(options),
        random_(random),
        capacity_{std::max(screen.validation.size(), screen.training.size()), screen.cells.size(),
                  screen.drugs.size()},
        network_(screen.description.ontology, screen.description.bits.size(), capacity_, &random),
        batch_(screen.data, capacity_),
        // The heads reward every term for telling cell lines apart, which hides the ones that matter from
        // PALM.
        head_weight_(options.as_published || options.rounds == 0 ? published_head_weight : 0) {
    if (options.as_published) return;
    // No gradient reaches the links of a gene that is never mutated, so they would keep their random start.
    batch_.load(screen.training);
    std::vector<bool> mutated;
    for (const Index count : screen.data.genotypes.select_rows(batch_.cells().members()).column_counts()) {
      mutated.push_back(count > 0);
    }
    network_.close_gates(mutated);
  }

  [[nodiscard]] std::size_t epochs_for(std::size_t steps) const {
    const std::size_t per_epoch = std::max<std::size_t>(1, screen_.training.size() / options_.batch);
    return (steps + per_epoch - 1) / per_epoch;
  }

  /// With `choose_epoch`, ends on the best epoch of the validation rows, if there are any.
  void adam(std::size_t epochs, bool choose_epoch, Monitor&& monitor) {
    nn::Adam optimiser(network_.parameters(), {.rate = options_.lr, .beta2 = 0.99, .epsilon = 1e-5});
    run(optimiser, epochs, choose_epoch && !screen_.validation.empty(), monitor);
  }

  /// The authors' rounds: minibatch proximal steps of one size, and then as many of Adam.
  void prune_by_fixed_steps(Monitor&& monitor) {
    set_penalties(1);
    nn::Proximal proximal(published_step_size);
    const auto halves = static_cast<double>(2 * options_.rounds);
    for (std::size_t round = 0; round < options_.rounds; ++round) {
      const auto done = static_cast<double>(2 * round);
      Stage shrinking(monitor, done / halves, (done + 1) / halves);
      run(proximal, options_.round_epochs, false, shrinking);
      adam(options_.round_epochs, false, Stage(monitor, (done + 1) / halves, (done + 2) / halves));
      if (report_size(monitor) <= options_.max_terms) return;
    }
  }

  /// Full-batch PALM along a path of rising penalties, with a few steps of Adam at each.
  void prune_by_palm(Monitor&& monitor) {
    nn::BacktrackingStep on_gates(network_.gates(), max_step_size);
    nn::BacktrackingStep on_blocks(network_.blocks(), max_step_size);
    const auto pass = [&](nn::Optimiser& optimiser) {
      network_.step(batch_, head_weight_, optimiser);
      const Network::Losses losses = network_.take_losses();
      return losses.prediction + losses.auxiliary;
    };
    const auto terms = [&] { return network_.survivors().terms; };
    const auto all_terms = static_cast<double>(terms() + 1);
    for (std::size_t round = 0; round < options_.rounds; ++round) {
      set_penalties(std::pow(penalty_growth, round));
      batch_.load(screen_.training);
      for (int step = 0; step < palm_steps && (round + step == 0 || terms() > options_.max_terms); ++step) {
        const std::size_t before = terms();
        on_gates.take(pass);
        on_blocks.take(pass, [&] { return 2 * terms() >= std::min(before, options_.max_terms); });
      }
      const std::size_t left = report_size(monitor);
      if (left <= options_.max_terms) return;
      const double done = std::log(all_terms / static_cast<double>(left)) /
                          std::log(all_terms / static_cast<double>(options_.max_terms + 1));
      adam(epochs_for(retraining_steps), false, Stage(monitor, done, done));
    }
  }

  Archive model() {
    if (!options_.as_published) calibrate();
    Archive archive;
    screen_.description.store(archive);
    network_.parameters().store(archive);
    history_.store(archive);
    return archive;
  }

 private:
  void set_penalties(double scale) {
    network_.gates().penalty.l0 = static_cast<float>(scale * options_.l0);
    network_.blocks().penalty.group = static_cast<float>(scale * options_.group_lasso);
    network_.gates().keep_zeros = network_.blocks().keep_zeros = true;
  }

  std::size_t report_size(Monitor& monitor) const {
    const Survivors left = network_.survivors();
    monitor.detail(fmt::format("epoch {}: {} terms and {} genes are left", history_.loss.size(), left.terms,
                               left.genes));
    return left.terms;
  }

  void run(nn::Optimiser& optimiser, std::size_t epochs, bool validated, Monitor& monitor) {
    double steps = 0;
    nn::Trainee trainee{.parameters = &network_.parameters()};
    trainee.step = [&](std::span<const Index> some, bool) {
      batch_.load(some);
      network_.step(batch_, head_weight_, optimiser);
      ++steps;
    };
    trainee.loss = [&] {
      const Network::Losses losses = network_.take_losses();
      const double mean = in_response_units(losses.prediction / std::exchange(steps, 0));
      return std::isfinite(losses.auxiliary) ? mean : losses.auxiliary;
    };
    if (validated) trainee.validate = [this] { return validate(); };
    // A short last batch would give the normalisation noisy statistics.
    const nn::Schedule schedule{.epochs = epochs,
                                .batch = options_.batch,
                                .shuffle = !options_.as_published,
                                .drop_last = !options_.as_published,
                                .first_epoch = history_.loss.size() + 1};
    history_.append(nn::train(trainee, optimiser, schedule, screen_.training, random_, monitor));
  }

  /// Running statistics lag the weights, so take them afresh from all the training rows.
  void calibrate() {
    batch_.load(screen_.training);
    network_.calibrate(batch_);
  }

  double validate() {
    calibrate();
    batch_.load(screen_.validation);
    const Matrix<float> predicted = network_.predict(batch_);
    double squares = 0;
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      squares += std::pow(predicted(0, i) - screen_.data.responses[screen_.validation[i]], 2);
    }
    return in_response_units(squares / static_cast<double>(predicted.size()));
  }

  [[nodiscard]] double in_response_units(double square) const {
    return square * std::pow(screen_.description.scale, 2);
  }

  const Screen& screen_;
  const Options& options_;
  Random& random_;
  Capacity capacity_;
  Network network_;
  Batch batch_;
  float head_weight_;
  nn::History history_;
};

}  // namespace

Archive fit(const Screen& screen, const Options& options, run::Unit& unit) {
  Trainer trainer(screen, options, unit.random);
  const auto stage = [&](double from, double to) { return Stage(unit.monitor, from, to); };
  if (options.rounds == 0) {
    trainer.adam(options.epochs.value_or(trainer.epochs_for(training_steps)), true, stage(0, 1));
    return trainer.model();
  }
  trainer.adam(options.epochs.value_or(trainer.epochs_for(pretraining_steps)), false, stage(0, 0.2));
  if (options.as_published) {
    trainer.prune_by_fixed_steps(stage(0.2, 1));
  } else {
    trainer.prune_by_palm(stage(0.2, 0.6));
    trainer.adam(trainer.epochs_for(closing_steps), true, stage(0.6, 1));
  }
  return trainer.model();
}

}  // namespace oncoloom::vnn
