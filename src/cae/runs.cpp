#include "cae/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "cae/training.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/tempering.hpp"

namespace oncoloom::cae {
namespace {

constexpr std::array checkpoint_fields{&Checkpoint::epoch, &Checkpoint::temperature, &Checkpoint::mean_max,
                                       &Checkpoint::loss, &Checkpoint::validation};

/// The `count` that greedy selection takes from `pool`, in its order.
Indices greedy_among(const learn::Gram& gram, Indices pool, std::size_t count) {
  std::ranges::sort(pool);
  return pick(pool, learn::select_greedily({gram, pool}, count));
}

void refine(const Problem& problem, const Indices& chosen, const Options& options, Random& random,
            Monitor& monitor, Archive& result) {
  const learn::Gram& gram = problem.search_gram();
  const learn::Selected exchanged =
      learn::exchange(gram, chosen.size() > options.k ? greedy_among(gram, chosen, options.k)
                                                      : learn::select_greedily(gram, options.k, chosen));
  result.arrays["exchanged"] = as_row(exchanged.features);
  result.set_number("exchanged_error", exchanged.error);
  const learn::Selected best = learn::temper(gram, exchanged.features, options.refine, random, monitor);
  result.arrays["panel"] = as_row(greedy_among(gram, best.features, options.k));
  result.set_number("error", best.error);
}

Run read_run(const Archive& unit, std::size_t features) {
  Run run{.chosen = unit.indices("chosen", features)};
  const auto probabilities = unit.array<double>("probabilities", 1, run.chosen.size()).flat();
  run.probabilities.assign_range(probabilities);
  const Matrix<double>& history = unit.array<double>("history", {}, checkpoint_fields.size());
  if (history.rows() == 0) unit.reject("history");
  run.history.resize(history.rows());
  for (std::size_t i = 0; i < history.rows(); ++i) {
    for (std::size_t j = 0; j < history.cols(); ++j) run.history[i].*checkpoint_fields[j] = history(i, j);
  }
  run.exchanged = run.panel = run.chosen;
  if (!unit.arrays.contains("panel")) return run;
  run.exchanged = unit.indices("exchanged", features);
  run.exchanged_error = unit.number("exchanged_error");
  run.panel = unit.indices("panel", features);
  run.error = unit.number("error");
  return run;
}

}  // namespace

std::string run_id(std::size_t number) { return fmt::format("network {}", number + 1); }

double run_bytes(std::size_t rows, std::size_t features, const Options& options) {
  constexpr std::size_t most_refined = 2000;
  if (options.refine > 0 && options.k > most_refined) {
    throw UsageError(
        fmt::format("-k is {}, but at most {} features can be refined, as the time grows with their cube",
                    options.k, most_refined),
        "pass --refine 0 to take the networks' votes");
  }
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double nodes = real(options.nodes());
  const double hidden = real(options.hidden);
  const double outputs = real(Problem::outputs(rows, features, options));
  const double weights = 5 * nodes * real(features) + 3 * hidden * (nodes + hidden + outputs);
  const double batch = real(std::min(options.batch, rows)) * (2 * real(features) + outputs + 6 * hidden);
  const double validation = real(std::min<std::size_t>(rows / 4, 256)) * real(features);
  const double training = sizeof(float) * (weights + batch + validation);
  return std::max(training, options.refine > 0 ? learn::tempering_bytes(options.k, rows, features) : 0);
}

double share_of_problem(const learn::Split& split, std::size_t features, const Options& options,
                        std::size_t units) {
  const double bytes =
      sizeof(float) * static_cast<double>((split.kept.size() + split.held.size()) * features) +
      Problem::shared_bytes(split.kept.size(), features, options);
  return bytes * std::min(1.0, 2.0 / static_cast<double>(units));
}

Archive do_run(const Problem& problem, const Options& options, run::Unit& unit) {
  const double training_share = options.refine > 0 ? 0.5 : 1;
  Stage training(unit.monitor, 0, training_share);
  const Trained trained = train_selector(problem, options, unit.random, training);
  Matrix<double> history(trained.history.size(), checkpoint_fields.size());
  for (std::size_t i = 0; i < history.rows(); ++i) {
    for (std::size_t j = 0; j < history.cols(); ++j) history(i, j) = trained.history[i].*checkpoint_fields[j];
  }
  Archive result;
  result.arrays["chosen"] = as_row(trained.chosen);
  result.arrays["probabilities"] = as_row(trained.probabilities);
  result.arrays["history"] = std::move(history);
  Stage refining(unit.monitor, training_share, 1);
  if (options.refine > 0) refine(problem, trained.chosen, options, unit.random, refining, result);
  return result;
}

std::vector<Run> read_runs(std::span<const Archive> units, std::size_t features) {
  std::vector<Run> runs;
  for (const Archive& unit : units) runs.push_back(read_run(unit, features));
  return runs;
}

const Run& best_of(std::span<const Run> runs) { return *std::ranges::min_element(runs, {}, &Run::error); }

Indices frequencies(std::span<const Run> runs, Indices Run::* list, std::size_t features) {
  Indices counts(features);
  for (const Run& run : runs) {
    for (const Index feature : run.*list) ++counts[feature];
  }
  return counts;
}

Indices most_voted(std::span<const Run> runs, std::size_t most) {
  std::map<Index, std::pair<Index, double>> votes;
  for (const Run& run : runs) {
    for (std::size_t i = 0; i < run.chosen.size(); ++i) {
      auto& [count, sureness] = votes[run.chosen[i]];
      ++count;
      sureness += run.probabilities[i];
    }
  }
  std::vector<std::pair<Index, std::pair<Index, double>>> ranked(votes.begin(), votes.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  Indices features;
  for (std::size_t i = 0; i < std::min(most, ranked.size()); ++i) features.push_back(ranked[i].first);
  return features;
}

Indices voted_panel(const Problem& problem, std::span<const Run> runs, std::size_t k) {
  const Indices voted = most_voted(runs, k);
  return voted.size() == k ? voted : learn::select_greedily(problem.gram(), k, voted);
}

Indices refined_panel(std::span<const Run> runs, std::size_t features) {
  // Ties in frequency keep greedy selection's order, so that the start of the panel is a good one too.
  const Indices& best = best_of(runs).panel;
  return largest(frequencies(runs, &Run::panel, features), best.size(), best);
}

Indices final_panel(const Problem& problem, std::span<const Run> runs, const Options& options) {
  return options.refine > 0 ? refined_panel(runs, problem.profiles().features())
                            : voted_panel(problem, runs, options.k);
}

void warn_of_unsettled(std::span<const Run> runs, const Options& options, Monitor& monitor) {
  const auto unsettled = std::ranges::count_if(runs, [](const Run& run) { return !run.converged(); });
  if (unsettled == 0) {
    monitor.note("the selector converged in every run");
  } else {
    monitor.log(options.refine > 0 ? Monitor::Level::note : Monitor::Level::warning,
                fmt::format("the selector did not converge in {} of {} runs; {}", unsettled, runs.size(),
                            options.refine > 0 ? "refinement does not depend on that"
                                               : "raise --epochs or --selector-lr"));
  }
}

}  // namespace oncoloom::cae
