#include "oncoloom/cevae/fit.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/learn/split.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

learn::Split published_split(const Indices& all, const Random& random) {
  constexpr double test = 0.2;
  constexpr double validation = 0.1;
  return learn::hold_out(learn::hold_out(all, test, random.derive("test")).kept, validation / (1 - test),
                         random.derive("validation"));
}

/// The error that the likelihood assumes for the outcome. Below the true error, the latent variable learns
/// to carry the outcome, effect and all; far above, it gains too little from explaining it.
double assumed_error(const std::vector<double>& outcome, double residual_sd, const FitOptions& options) {
  constexpr double margin = 1.2;
  const auto count = static_cast<double>(outcome.size());
  const double sd = stats::standard_deviation(outcome) * std::sqrt((count - 1) / count);
  if (sd == 0) return 1;
  return options.as_published ? sd : margin * std::clamp(residual_sd, 0.2 * sd, sd);
}

}  // namespace

std::vector<double> fit_network(Problem problem, double residual_sd, const FitOptions& options,
                                Random& random, Monitor& monitor) {
  const Indices all = all_indices(problem.outcome.size());
  const learn::Split split = options.as_published ? published_split(all, random) : learn::Split{all, {}};
  const std::vector<double> training = pick(problem.outcome, split.kept);
  const double mean = stats::mean(training);
  const double unit = assumed_error(training, residual_sd, options);
  for (double& value : problem.outcome) value = (value - mean) / unit;

  Network network(problem, options.architecture, std::min(options.batch, split.kept.size()), random);
  nn::Adam adam(network.parameters(), {.rate = options.lr});
  compute::Total loss;
  const auto epochs = static_cast<double>(options.epochs);
  double epochs_left = epochs;
  nn::Trainee trainee{.parameters = &network.parameters(),
                      .step =
                          [&](std::span<const Index> rows, bool last) {
                            network.step(rows, random, adam, loss);
                            if (last && !options.as_published)
                              adam.set_rate(options.lr * --epochs_left / epochs);
                          },
                      .loss = [&] { return loss.take(); }};
  if (options.as_published) trainee.validate = [&] { return network.validation_loss(split.held); };
  Stage stage(monitor, 0, 0.75);  // the read-out is the rest
  nn::train(trainee, adam, {.epochs = options.epochs, .batch = options.batch}, split.kept, random, stage);

  Stage read_out(monitor, 0.75, 1);
  std::vector<double> effects = network.effects(random, read_out);
  for (double& effect : effects) effect *= unit;
  return effects;
}

}  // namespace oncoloom::cevae
