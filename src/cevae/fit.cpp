#include <cmath>

#include "oncoloom/cevae/estimate.hpp"
#include "oncoloom/learn/split.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {

std::vector<double> fit_network(Problem problem, const Options& options, Random& random, Monitor& monitor) {
  const double unused = options.as_published ? 0.2 : 0;
  const auto arms = [&](const Indices& rows) {
    return options.as_published ? Indices() : pick(problem.treatment, rows);
  };
  const Indices all = all_indices(problem.outcome.size());
  const Indices used = learn::hold_out(all, unused, random.derive("test"), arms(all)).kept;
  const learn::Split split =
      learn::hold_out(used, 0.1 / (1 - unused), random.derive("validation"), arms(used));

  const std::vector<float> given = pick(problem.outcome, split.kept);
  const std::vector<double> training(given.begin(), given.end());
  const auto count = static_cast<double>(training.size());
  const double mean = stats::mean(training);
  const double sd = stats::standard_deviation(training) * std::sqrt((count - 1) / count);
  const double scale = sd > 0 ? sd : 1;
  for (float& value : problem.outcome) value = static_cast<float>((value - mean) / scale);

  Network network(problem, options.architecture, std::min(options.batch, training.size()), random);
  nn::Adam adam(network.parameters(), {.rate = options.lr});
  compute::Total loss;
  const nn::Trainee trainee{
      .parameters = &network.parameters(),
      .step = [&](std::span<const Index> rows, bool) { network.step(rows, random, adam, loss); },
      .loss = [&] { return loss.take() / count; },
      .validate = [&] { return network.validation_loss(split.held); }};
  Stage stage(monitor, 0, 0.85);  // the read-out is the rest
  nn::train(trainee, adam, {.epochs = options.epochs, .batch = options.batch}, split.kept, random, stage);

  std::vector<double> effects = network.effects(random);
  for (double& effect : effects) effect *= scale;
  return effects;
}

}  // namespace oncoloom::cevae
