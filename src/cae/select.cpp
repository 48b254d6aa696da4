#include "oncoloom/cae/select.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cae/runs.hpp"
#include "oncoloom/compute/linear.hpp"

namespace oncoloom::cae {
namespace {

constexpr double settled = 0.9;

/// Sorts `features` by frequency, and then by `merit`, which has an entry for every feature.
void rank(Indices& features, const Indices& frequency, const std::vector<double>& merit) {
  std::ranges::sort(features);
  std::ranges::stable_sort(features, std::greater(),
                           [&](Index j) { return std::pair(frequency[j], merit[j]); });
}

/// The k most often chosen, with ties going to the surer choices. Greedy selection fills any gap.
Indices vote(const std::vector<RunResult>& runs, const Indices& frequency, const learn::Gram& gram,
             std::size_t k) {
  std::vector<double> sureness(frequency.size());
  for (const RunResult& run : runs) {
    for (std::size_t i = 0; i < run.chosen.size(); ++i) sureness[run.chosen[i]] += run.probabilities[i];
  }
  Indices voted =
      indices_where(frequency.size(), [&](Index j) { return frequency[j] > 0 && gram.diagonal()[j] > 0; });
  rank(voted, frequency, sureness);
  voted.resize(std::min(voted.size(), k));
  learn::Subset panel(gram, voted);
  panel.grow(k);
  return panel.features();
}

/// The refined panel with the least training error; ties in frequency go to the feature missed most.
Indices best_refined(const std::vector<RunResult>& runs, const Indices& frequency, const learn::Gram& gram) {
  Indices features = std::ranges::min_element(runs, {}, &RunResult::error)->panel;
  const std::vector<double> rises = learn::Subset(gram, features).importances();
  std::vector<double> importance(frequency.size());
  for (std::size_t i = 0; i < features.size(); ++i) importance[features[i]] = rises[i];
  rank(features, frequency, importance);
  return features;
}

double mean_squared_error(const Matrix<float>& centred, const Indices& panel,
                          const compute::Tensor& coefficients) {
  constexpr std::size_t block = 256;
  const compute::Tensor rebuilt(block, centred.cols());
  double squares = 0;
  for (std::size_t first = 0; first < centred.rows(); first += block) {
    Indices rows(std::min(block, centred.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    compute::multiply(compute::Tensor(centred.select(rows, panel)), coefficients, rebuilt.top(rows.size()));
    const Matrix<float> values = compute::download(rebuilt.top(rows.size()));
    squares += std::transform_reduce(values.data(), values.data() + values.size(), centred.row(first).data(),
                                     0.0, std::plus(), [](double a, double b) { return (a - b) * (a - b); });
  }
  return centred.rows() == 0 ? not_available : squares / static_cast<double>(centred.size());
}

Selection::Score score(std::string selector, const Profiles& profiles, const learn::Subset& panel) {
  const compute::Tensor coefficients(panel.coefficients().cast<float>());
  return {std::move(selector), mean_squared_error(profiles.training, panel.features(), coefficients),
          mean_squared_error(profiles.held_out, panel.features(), coefficients)};
}

std::vector<Selection::Score> score_all(const Profiles& profiles, const learn::Gram& gram,
                                        const learn::Subset& panel) {
  const std::size_t k = panel.features().size();
  learn::Subset greedy(gram);
  greedy.grow(k);
  Indices by_variance = all_indices(gram.features());
  std::ranges::stable_sort(by_variance, std::greater(), [&](Index j) { return gram.diagonal()[j]; });
  by_variance.resize(k);
  return {score("panel", profiles, panel), score("greedy", profiles, greedy),
          score("variance", profiles, learn::Subset(gram, by_variance))};
}

Archive model_of(const Profiles& profiles, const learn::Subset& panel) {
  Archive model;
  model.lists["features"] = profiles.features;
  model.lists["panel"] = pick(profiles.features, panel.features());
  model.arrays["lows"] = as_row(profiles.lows);
  model.arrays["spans"] = as_row(profiles.spans);
  model.arrays["means"] = as_row(profiles.means);
  model.arrays["coefficients"] = panel.coefficients().cast<float>();
  return model;
}

}  // namespace

Selection select(Table<float> data, const Sheet* labels, const Options& options, run::Scheduler& scheduler) {
  const Profiles profiles = prepare(std::move(data), labels, options, scheduler);
  const learn::Gram gram(profiles.training);
  const std::vector<RunResult> runs = do_runs(profiles, gram, options, scheduler);

  Selection selection;
  Indices frequency(profiles.features.size());
  for (const RunResult& run : runs) {
    for (const Index feature : run.panel) ++frequency[feature];
    selection.runs.push_back({run.chosen.size(), run.mean_max, run.loss, pick(profiles.features, run.panel)});
  }
  const learn::Subset panel(gram, options.refine > 0 ? best_refined(runs, frequency, gram)
                                                     : vote(runs, frequency, gram, options.k));
  for (const Index feature : panel.features()) {
    selection.panel.push_back({profiles.features[feature], frequency[feature]});
  }
  selection.scores = score_all(profiles, gram, panel);
  selection.model = model_of(profiles, panel);

  Monitor& monitor = scheduler.monitor();
  const auto unsettled =
      std::ranges::count_if(runs, [](const RunResult& run) { return run.mean_max < settled; });
  if (unsettled > 0 && options.refine == 0) {
    monitor.warn(fmt::format("the selector did not settle in {} of {} runs; raise --epochs or --selector-lr",
                             unsettled, runs.size()));
  }
  if (const auto& scores = selection.scores; profiles.held_out.rows() > 0) {
    monitor.note(
        fmt::format("held-out mean squared error: {:.4g} from the panel, {:.4g} from greedy selection, "
                    "{:.4g} from the highest variances",
                    scores[0].held_out_mse, scores[1].held_out_mse, scores[2].held_out_mse));
  }
  return selection;
}

}  // namespace oncoloom::cae
