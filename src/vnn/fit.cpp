#include <fmt/core.h>

#include <cmath>

#include "vnn/screen.hpp"

namespace oncoloom::vnn {
namespace {

constexpr float proximal_rate = 1e-3F;
constexpr double eta_growth = 1.2;
constexpr std::size_t training_steps = 1500;
constexpr std::size_t pretraining_steps = 400;
constexpr std::size_t round_steps = 50;
constexpr std::size_t closing_steps = 1000;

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
        batch_(screen.data, capacity_) {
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

  void adam(std::size_t epochs, bool choose_epoch, Monitor& monitor) {
    nn::Adam optimiser(network_.parameters(), {.rate = options_.lr, .beta2 = 0.99, .epsilon = 1e-5});
    nn::Trainee trainee;
    if (choose_epoch && !screen_.validation.empty()) trainee.validate = [this] { return validate(); };
    run(trainee, optimiser, epochs, monitor);
  }

  /// Proximal steps. Returns whether they reached the size asked for.
  bool shrink(std::size_t epochs, double eta, Monitor& monitor) {
    network_.gates().penalty.l0 = static_cast<float>(options_.l0);
    network_.blocks().penalty.group = static_cast<float>(eta);
    network_.gates().keep_zeros = network_.blocks().keep_zeros = true;
    nn::Proximal optimiser(proximal_rate);
    const auto small_enough = [this] {
      return options_.max_terms > 0 && network_.survivors().terms <= options_.max_terms;
    };
    run({.done = small_enough}, optimiser, epochs, monitor);
    const Survivors left = network_.survivors();
    monitor.detail(fmt::format("epoch {}: {} terms and {} genes are left", history_.loss.size(), left.terms,
                               left.genes));
    return small_enough();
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
  void run(nn::Trainee trainee, nn::Optimiser& optimiser, std::size_t epochs, Monitor& monitor) {
    double steps = 0;
    trainee.parameters = &network_.parameters();
    trainee.step = [&](std::span<const Index> rows, bool) {
      batch_.load(rows);
      network_.step(batch_, optimiser);
      ++steps;
    };
    trainee.loss = [&] {
      const Network::Losses losses = network_.take_losses();
      const double mean = in_response_units(losses.prediction / std::exchange(steps, 0));
      return std::isfinite(losses.auxiliary) ? mean : losses.auxiliary;
    };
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
  nn::History history_;
};

}  // namespace

Archive fit(const Screen& screen, const Options& options, run::Unit& unit) {
  Trainer trainer(screen, options, unit.random);
  const bool prunes = options.rounds > 0;
  const std::size_t epochs =
      options.epochs.value_or(trainer.epochs_for(prunes ? pretraining_steps : training_steps));
  const std::size_t round_epochs = options.round_epochs.value_or(trainer.epochs_for(round_steps));
  const std::size_t closing_epochs = prunes && !options.as_published ? trainer.epochs_for(closing_steps) : 0;

  // Progress is shared out by epochs; rounds that end early seldom number more than a dozen.
  const std::size_t expected_rounds =
      options.max_terms > 0 ? std::min<std::size_t>(options.rounds, 12) : options.rounds;
  auto planned = static_cast<double>(epochs + 2 * expected_rounds * round_epochs + closing_epochs);
  double done = 0;
  const auto stage = [&](std::size_t length) {
    const double from = done / planned;
    done += static_cast<double>(length);
    planned = std::max(planned, done);
    return Stage(unit.monitor, from, done / planned);
  };

  Stage pretraining = stage(epochs);
  trainer.adam(epochs, !prunes, pretraining);
  double eta = options.group_lasso;
  bool reached = false;
  for (std::size_t round = 0; round < options.rounds && !reached; ++round) {
    Stage shrinking = stage(round_epochs);
    reached = trainer.shrink(round_epochs, eta, shrinking);
    Stage retraining = stage(round_epochs);
    trainer.adam(round_epochs, false, retraining);
    if (options.max_terms > 0) eta *= eta_growth;
  }
  if (closing_epochs > 0) {
    Stage closing(unit.monitor, done / planned, 1);
    trainer.adam(closing_epochs, true, closing);
  }
  return trainer.model();
}

}  // namespace oncoloom::vnn
