#include "cae/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/cae/network.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/nn/training.hpp"

namespace oncoloom::cae {
namespace {

constexpr double first_temperature = 10;
constexpr double last_temperature = 0.1;
constexpr std::size_t default_steps = 1600;
constexpr double logit_travel = 150;

/// What all runs read.
struct Shared {
  compute::Tensor data;
  compute::Tensor components;  ///< Empty when the decoder rebuilds the data.

  Shared(const Profiles& profiles, std::size_t rank, Random random) {
    const Matrix<float>& centred = profiles.training;
    if (rank > 0 && rank < std::min(centred.rows(), centred.cols())) {
      components = compute::Tensor(learn::principal_subspace_scores(centred, rank, random));
    }
    data = compute::Tensor(centred.rows(), centred.cols());
    std::vector<float> row(centred.cols());
    for (std::size_t i = 0; i < centred.rows(); ++i) {
      std::ranges::transform(centred.row(i), profiles.means, row.begin(), std::plus());
      compute::upload(row, data.row_range(i, 1));
    }
  }
};

/// Adds "chosen", "probabilities", "mean_max" and "loss" to `result`.
void train(const Shared& shared, const Options& options, Random& random, Monitor& monitor, Archive& result) {
  const nn::View targets = shared.components.empty() ? shared.data : shared.components;
  const std::size_t batch = std::min(options.batch, targets.rows);
  const std::size_t per_epoch = (targets.rows + batch - 1) / batch;
  const std::size_t epochs = options.epochs.value_or((default_steps + per_epoch - 1) / per_epoch);
  const auto steps = static_cast<double>(epochs * per_epoch);
  const double selector_lr =
      options.selector_lr.value_or(options.as_published ? options.lr : std::min(1.0, logit_travel / steps));

  Network network({shared.data.cols, options.k, options.hidden, targets.cols}, batch, random);
  network.logits().rate_scale = static_cast<float>(selector_lr / options.lr);
  nn::Adam adam(network.parameters(), {.rate = options.lr, .epsilon = 1e-7});
  compute::Total loss;
  double step = 0;
  const nn::Trainee trainee{
      .parameters = &network.parameters(),
      .step =
          [&](std::span<const Index> rows, bool) {
            const double temperature =
                first_temperature * std::pow(last_temperature / first_temperature, ++step / steps);
            network.step(shared.data, targets, rows, static_cast<float>(temperature), random, adam, loss);
          },
      .loss = [&] { return loss.take() / static_cast<double>(per_epoch); }};
  const nn::History history = nn::train(trainee, adam, {.epochs = epochs, .batch = batch},
                                        all_indices(targets.rows), random, monitor);

  std::map<Index, double> best;
  double sum = 0;
  for (const auto& [feature, probability] : network.choices()) {
    best[feature] = std::max(best[feature], probability);
    sum += probability;
  }
  Indices chosen;
  std::vector<double> probabilities;
  for (const auto& [feature, probability] : best) {
    chosen.push_back(feature);
    probabilities.push_back(probability);
  }
  result.arrays["chosen"] = as_row(chosen);
  result.arrays["probabilities"] = as_row(probabilities);
  result.set_number("mean_max", sum / static_cast<double>(options.k));
  result.set_number("loss", history.loss.back());
}

Archive do_run(const Shared& shared, const learn::Gram& gram, const Options& options, run::Unit& unit) {
  const double training_share = options.refine > 0 ? 0.5 : 1;
  Archive result;
  Stage training(unit.monitor, 0, training_share);
  train(shared, options, unit.random, training, result);
  if (options.refine == 0) return result;

  learn::Subset panel(gram, result.array<Index>("chosen").flat());
  panel.grow(options.k);
  Stage refining(unit.monitor, training_share, 1);
  panel.search(options.refine, unit.random, refining);
  result.arrays["panel"] = as_row(panel.features());
  result.set_number("error", panel.error());
  return result;
}

}  // namespace

std::vector<RunResult> do_runs(const Profiles& profiles, const learn::Gram& gram, const Options& options,
                               run::Scheduler& scheduler) {
  const Shared shared(profiles, options.rank, scheduler.random("components"));
  Names ids;
  for (std::size_t run = 1; run <= options.runs; ++run) ids.push_back(fmt::format("run {}", run));
  const std::vector<Archive> units =
      scheduler.run("selecting", ids, [&](run::Unit& unit) { return do_run(shared, gram, options, unit); });

  std::vector<RunResult> results;
  for (const Archive& unit : units) {
    const std::size_t features = profiles.features.size();
    Indices chosen = unit.indices("chosen", features);
    const auto probabilities = unit.array<double>("probabilities", 1, chosen.size()).flat();
    Indices panel = options.refine > 0 ? unit.indices("panel", features) : chosen;
    results.push_back({std::move(chosen),
                       {probabilities.begin(), probabilities.end()},
                       std::move(panel),
                       options.refine > 0 ? unit.number("error") : 0,
                       unit.number("mean_max"),
                       unit.number("loss")});
  }
  return results;
}

}  // namespace oncoloom::cae
