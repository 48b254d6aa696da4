#include "vnn/drugcell_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/nn/resumption.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/vnn/network.hpp"

namespace oncoloom::vnn {
namespace {

constexpr float head_weight = 0.2F;
constexpr float proximal_step_size = 1e-3F;
constexpr std::size_t published_batch = 3000;
constexpr std::size_t default_steps = 1500;
/// The spread of DrugCell's AUCs, for which the starting weights were set.
constexpr double response_sd = 0.2;

Description describe(const Screen& screen, const Indices& rows, const Options& options) {
  if (screen.bits.empty() && screen.data.drug_names.size() > 1) {
    throw UsageError(fmt::format("DrugCell's network needs --fingerprints to tell {} drugs apart",
                                 screen.data.drug_names.size()));
  }
  if (options.as_published) return {screen.ontology, screen.bits};
  const std::vector<float> given = pick(screen.data.responses, rows);
  const std::vector<double> responses(given.begin(), given.end());
  const double sd = stats::standard_deviation(responses);
  return {screen.ontology, screen.bits, stats::mean(responses), sd > 0 ? sd / response_sd : 1};
}

std::vector<float> scaled(std::vector<float> responses, const Description& description) {
  for (float& response : responses)
    response = static_cast<float>((response - description.shift) / description.scale);
  return responses;
}

/// One network, through the phases of its training.
class Trainer {
 public:
  Trainer(const Screen& screen, learn::Split rows, const Options& options, Random& random)
      : data_(screen.data),
        rows_(std::move(rows)),
        options_(options),
        random_(random),
        description_(describe(screen, rows_.kept, options)),
        batch_size_(std::min(options.batch.value_or(rows_.kept.size()), rows_.kept.size())),
        capacity_{options.as_published ? batch_size_ : rows_.kept.size(), data_.cell_names.size(),
                  data_.drug_names.size()},
        network_(screen.ontology, screen.bits.size(), capacity_, Hierarchy::Bias::none, &random),
        batch_(data_, scaled(data_.responses, description_), capacity_) {}

  [[nodiscard]] std::size_t first_epochs() const {
    const std::size_t per_epoch = rows_.kept.size() / batch_size_;
    return options_.epochs.value_or((default_steps + per_epoch - 1) / per_epoch);
  }

  /// Each proximal step shortens every block by the same amount, and few start longer than 0.3.
  [[nodiscard]] std::size_t likely_rounds() const {
    if (options_.max_terms == 0) return options_.rounds;
    const std::size_t steps = options_.round_epochs * ((rows_.kept.size() - 1) / batch_size_ + 1);
    const double rounds = 0.3 / (static_cast<double>(steps) * proximal_step_size * options_.group_lasso);
    return static_cast<std::size_t>(
        std::min(std::max(1.0, std::round(rounds)), static_cast<double>(options_.rounds)));
  }

  void adam(std::size_t epochs, Monitor&& monitor) {
    nn::Adam optimiser(network_.parameters(), {.rate = options_.lr, .beta2 = 0.99, .epsilon = 1e-5});
    run(optimiser, epochs, monitor);
  }

  /// The authors' rounds: minibatch proximal steps of one size, and then as many of Adam.
  void prune(Monitor&& monitor) {
    Hierarchy& hierarchy = network_.hierarchy();
    hierarchy.penalise(options_.l0, options_.group_lasso);
    nn::Proximal proximal(proximal_step_size);
    const std::size_t wanted = options_.max_terms.value_or(Options::most_terms);
    const auto likely = static_cast<double>(likely_rounds());
    double done = 0;
    for (std::size_t round = 0; round < options_.rounds; ++round) {
      const double to_come =
          std::max(likely - static_cast<double>(round), round + 1 < options_.rounds ? 1.2 : 1);
      const double next = done + (1 - done) / to_come;
      Stage shrinking(monitor, done, (done + next) / 2);
      run(proximal, options_.round_epochs, shrinking);
      adam(options_.round_epochs, Stage(monitor, (done + next) / 2, next));
      const std::size_t left = hierarchy.survivors().size();
      monitor.detail(fmt::format("epoch {}: {} terms are left", history_.loss.size(), left));
      if (left <= wanted) return;
      done = next;
    }
  }

  Archive model() {
    if (!options_.as_published) calibrate();
    Archive archive;
    network_.parameters().store(archive);
    description_.ontology = network_.hierarchy().compact(archive);
    description_.store(archive);
    history_.store(archive);
    if (description_.bits.empty()) archive.lists["drugs"] = data_.drug_names;
    return archive;
  }

 private:
  /// One phase. Those before the one in which the unit was interrupted are skipped.
  template <class Optimiser>
  void run(Optimiser& optimiser, std::size_t epochs, Monitor& whole) {
    Archive* saved = whole.saved_state();
    ++phase_;
    if (saved != nullptr && saved->texts.contains("phase") && saved->number("phase") > phase_) return;
    double steps = 0;
    nn::Trainee trainee{.parameters = &network_.parameters()};
    trainee.step = [&](std::span<const Index> some, bool) {
      batch_.load(some);
      network_.step(batch_, head_weight, optimiser);
      ++steps;
    };
    trainee.loss = [&] {
      const Network::Losses losses = network_.take_losses();
      const double mean = std::pow(description_.scale, 2) * losses.prediction / std::exchange(steps, 0);
      return std::isfinite(losses.auxiliary) ? mean : losses.auxiliary;
    };
    if (!rows_.held.empty()) trainee.validate = [this] { return validate(); };
    // A short last batch would give the normalisation noisy statistics.
    const nn::Schedule schedule{.epochs = epochs,
                                .batch = batch_size_,
                                .shuffle = !options_.as_published,
                                .drop_last = !options_.as_published,
                                .first_epoch = history_.loss.size() + 1};
    nn::Epochs phase(trainee, optimiser, schedule, rows_.kept, random_);
    nn::Resumption monitor(whole, [&](nn::Snapshot& snapshot) {
      saved->set_number("phase", phase_);
      phase.keep(snapshot);
      history_.keep(snapshot);
      network_.parameters().keep(snapshot);
      if constexpr (std::is_same_v<Optimiser, nn::Adam>) optimiser.keep(snapshot);
      snapshot.keep(random_);
    });
    monitor.progress("training", 0);  // so that phases of one epoch can be stopped too
    for (; !phase.finished(); phase.advance(monitor)) monitor.between_rounds();
    history_.append(phase.history());
  }

  /// Running statistics lag the weights, so take them afresh from all the training rows.
  void calibrate() {
    batch_.load(rows_.kept);
    network_.calibrate(batch_);
  }

  double validate() {
    calibrate();
    double squares = 0;
    nn::for_each_batch(rows_.held, capacity_.rows, [&](std::span<const Index> some, std::size_t) {
      batch_.load(some);
      const Matrix<float> outputs = network_.predict(batch_);
      for (std::size_t i = 0; i < some.size(); ++i) {
        squares +=
            std::pow(description_.shift + description_.scale * outputs(0, i) - data_.responses[some[i]], 2);
      }
    });
    return squares / static_cast<double>(rows_.held.size());
  }

  const Data& data_;
  learn::Split rows_;  ///< Those held choose the epoch.
  const Options& options_;
  Random& random_;
  Description description_;
  std::size_t batch_size_;
  Capacity capacity_;
  Network network_;
  Batch batch_;
  nn::History history_;
  int phase_ = 0;
};

}  // namespace

Archive fit_as_published(const Screen& screen, const Indices& rows, const Options& options, run::Unit& unit) {
  const auto [least, most] = std::ranges::minmax(pick(screen.data.responses, rows));
  if (least < -30 || most > 30 || most - least < 0.01F) {
    unit.monitor.warn(
        fmt::format("the responses run from {:.3g} to {:.3g}, but the paper's preset does not scale them, "
                    "and suits those near 0 to 1",
                    least, most));
  }
  Trainer trainer(screen, {rows}, options, unit.random);
  const auto first = static_cast<double>(trainer.first_epochs());
  const double share =
      first / (first + static_cast<double>(2 * options.round_epochs * trainer.likely_rounds()));
  trainer.adam(trainer.first_epochs(), Stage(unit.monitor, 0, share));
  if (options.rounds > 0) trainer.prune(Stage(unit.monitor, share, 1));
  return trainer.model();
}

Archive fit_drugcell(const Screen& screen, const Indices& rows, std::optional<std::size_t> epochs,
                     run::Unit& unit) {
  const Options options{.epochs = epochs, .batch = published_batch, .lr = 3e-3};
  Trainer trainer(screen, hold_out(screen.data, rows, Split::pairs, 0.1, unit.random.derive("validation")),
                  options, unit.random);
  trainer.adam(trainer.first_epochs(), Stage(unit.monitor, 0, 1));
  return trainer.model();
}

}  // namespace oncoloom::vnn
