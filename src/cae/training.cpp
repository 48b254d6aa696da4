#include "cae/training.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/cae/network.hpp"
#include "oncoloom/nn/resumption.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cae {
namespace {

using compute::Tensor;

/// Where the published schedule and ours differ.
struct Recipe {
  double first_temperature = 0;
  double epsilon = 0;  ///< Adam's.
};
constexpr Recipe published{10, 1e-7};
/// Above a temperature of 3 the nodes only learn mixtures that they must then give up. With thousands of
/// features the logits' gradients are far below the published epsilon, so a short run would never move them.
constexpr Recipe shortened{3, 1e-12};

constexpr double last_temperature = 0.1;
constexpr std::size_t default_steps = 1600;
constexpr double logit_travel = 600;
constexpr std::size_t steps_between_checks = 32;
constexpr std::size_t max_validation_rows = 256;
/// A feature whose logit trails by this much, or this many temperatures, has a weight of about 1e-4.
constexpr double hopeless = 9;
/// The mean-max at which training stops early.
constexpr double certain = 0.995;

/// The rows of one shuffled epoch after another.
class RowStream {
 public:
  explicit RowStream(std::size_t rows) : order_(all_indices(rows)), next_(rows) {}

  Indices take(std::size_t count, Random& random) {
    Indices rows(count);
    for (Index& row : rows) {
      if (next_ == order_.size()) {
        random.shuffle(order_);
        next_ = 0;
      }
      row = order_[next_++];
    }
    return rows;
  }

  void keep(nn::Snapshot& snapshot) { snapshot.keep(order_, next_); }

 private:
  Indices order_;
  std::size_t next_;
};

/// One network's training, a stretch at a time: an epoch as published, and otherwise a few steps.
class Trainer {
 public:
  Trainer(const Problem& problem, const Options& options, bool concrete, Random& random)
      : components_(problem.components()),
        options_(options),
        recipe_(options.as_published ? published : shortened),
        random_(random),
        // The published network sees the features uncentred.
        offsets_(options.as_published ? Tensor(as_row(problem.profiles().scaling.means)) : Tensor()),
        examples_{problem.profiles().training, components_.scores, offsets_},
        rows_(examples_.inputs.rows),
        batch_(std::min(options.batch, rows_)),
        stretch_(options.as_published ? rows_ : steps_between_checks * batch_),
        all_rows_(rows_to_train_on(options, rows_)),
        stream_(rows_),
        network_({examples_.inputs.cols, concrete ? options.nodes() : options.k, options.hidden,
                  examples_.targets.empty() ? examples_.inputs.cols : examples_.targets.cols, concrete},
                 batch_, random) {
    const double steps = static_cast<double>(all_rows_) / static_cast<double>(batch_);
    const double rate =
        options.selector_lr.value_or(options.as_published ? options.lr : std::min(1.0, logit_travel / steps));
    if (concrete) network_.logits().rate_scale = static_cast<float>(rate / options.lr);
    restart_optimiser();
  }

  [[nodiscard]] Network& network() { return network_; }
  [[nodiscard]] const Examples& examples() const { return examples_; }
  [[nodiscard]] bool finished() const { return seen_ >= all_rows_; }
  [[nodiscard]] double epochs() const { return static_cast<double>(seen_) / static_cast<double>(rows_); }
  [[nodiscard]] double temperature() const {
    return recipe_.first_temperature * std::pow(last_temperature / recipe_.first_temperature, share(seen_));
  }

  void narrow(const Indices& contenders) {
    running_ = contenders;
    network_.narrow(contenders);
    restart_optimiser();
  }

  void keep(nn::Snapshot& snapshot) {
    Indices running = running_;
    snapshot.keep(running, seen_, random_);
    if (running != running_) narrow(running);
    stream_.keep(snapshot);
    network_.parameters().keep(snapshot);
    adam_->keep(snapshot);
  }

  /// Returns the mean loss, as the squared error of a feature.
  double advance(Monitor& monitor) {
    const std::size_t count = std::min(stretch_, all_rows_ - seen_);
    compute::Total loss;
    double steps = 0;
    const nn::Trainee trainee{.parameters = &network_.parameters(),
                              .step =
                                  [&](std::span<const Index> rows, bool) {
                                    seen_ += rows.size();
                                    ++steps;
                                    network_.step(examples_, rows, static_cast<float>(temperature()), random_,
                                                  *adam_, loss);
                                  },
                              .loss = [&] { return loss.take() / steps; }};
    Stage stage(monitor, share(seen_), share(seen_ + count));
    const nn::Schedule schedule{
        .epochs = 1, .batch = batch_, .shuffle = false, .first_epoch = seen_ / rows_ + 1};
    return nn::train(trainee, *adam_, schedule, stream_.take(count, random_), random_, stage).loss[0] +
           components_.remainder;
  }

 private:
  void restart_optimiser() {
    adam_ = std::make_unique<nn::Adam>(network_.parameters(),
                                       nn::AdamOptions{.rate = options_.lr, .epsilon = recipe_.epsilon});
  }

  [[nodiscard]] double share(std::size_t rows) const {
    return static_cast<double>(rows) / static_cast<double>(all_rows_);
  }

  const Problem::Components& components_;
  const Options& options_;
  Recipe recipe_;
  Random& random_;
  Tensor offsets_;
  Examples examples_;
  std::size_t rows_, batch_, stretch_, all_rows_;
  std::size_t seen_ = 0;
  Indices running_;  ///< Empty until the network is narrowed.
  RowStream stream_;
  Network network_;
  std::unique_ptr<nn::Adam> adam_;
};

/// An even sample of the held-out rows.
class Validation {
 public:
  explicit Validation(const Problem& problem) {
    const Matrix<float>& all = problem.profiles().held_out;
    Indices rows(std::min(all.rows(), max_validation_rows));
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<Index>(i * all.rows() / rows.size());
    inputs_ = Tensor(imputed(all.select_rows(rows)));
    if (problem.components().basis.empty()) return;
    targets_ = learn::product(inputs_, false, problem.components().basis);
    remainder_ = remainder(inputs_, targets_);
  }

  [[nodiscard]] double loss(Trainer& trainer, const Indices& features) const {
    if (inputs_.empty()) return not_available;
    return trainer.network().loss({inputs_, targets_, trainer.examples().offsets}, features) + remainder_;
  }

 private:
  Tensor inputs_, targets_;
  double remainder_ = 0;
};

/// Gives the constant features logits that can never win.
void bar_constants(const Profiles& profiles, nn::View logits) {
  Matrix<float> values = compute::download(logits);
  for (std::size_t j = 0; j < values.cols(); ++j) {
    for (std::size_t i = 0; profiles.scaling.spans[j] == 0 && i < values.rows(); ++i) values(i, j) = -1e6;
  }
  compute::upload(values.flat(), logits);
}

}  // namespace

std::size_t rows_to_train_on(const Options& options, std::size_t rows) {
  return options.epochs ? *options.epochs * rows : default_steps * std::min(options.batch, rows);
}

Trained train_selector(const Problem& problem, const Options& options, Random& random, Monitor& monitor) {
  Trainer trainer(problem, options, true, random);
  Network& network = trainer.network();
  bar_constants(problem.profiles(), network.logits().value);
  const Validation validation(problem);
  Trained trained;
  Network::Choices choices;
  nn::Resumption resumption(monitor, [&](nn::Snapshot& snapshot) {
    trainer.keep(snapshot);
    snapshot.keep(trained.history);
  });
  while (!trainer.finished()) {
    resumption.between_rounds();
    const double loss = trainer.advance(resumption);
    choices = network.choices(hopeless * std::max(1.0, trainer.temperature()));
    const double mean_max = stats::mean(choices.probabilities);
    trained.history.push_back({trainer.epochs(), trainer.temperature(), mean_max, loss,
                               validation.loss(trainer, choices.features)});
    if (options.as_published) continue;
    if (mean_max >= certain) break;
    if (2 * choices.contenders.size() <= network.logits().value.cols) trainer.narrow(choices.contenders);
  }

  std::map<Index, double> best;
  for (std::size_t node = 0; node < choices.features.size(); ++node) {
    double& probability = best[choices.features[node]];
    probability = std::max(probability, choices.probabilities[node]);
  }
  for (const auto& [feature, probability] : best) {
    trained.chosen.push_back(feature);
    trained.probabilities.push_back(probability);
  }
  return trained;
}

Codes train_encoder(const Problem& problem, const Options& options, Random& random, Monitor& monitor) {
  Trainer trainer(problem, options, false, random);
  while (!trainer.finished()) trainer.advance(monitor);
  const Tensor weights(compute::download(trainer.network().logits().value).transposed());
  const auto encode = [&](compute::View rows) {
    return compute::download(learn::product(rows, false, weights));
  };
  const Matrix<float> training = encode(problem.profiles().training);
  const Scaling scaling = Scaling::fit(training);
  return {scaling.scaled(training), scaling.scaled(encode(Tensor(imputed(problem.profiles().held_out))))};
}

}  // namespace oncoloom::cae
