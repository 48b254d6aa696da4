#include "vnn/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "vnn/path.hpp"
#include "vnn/scores.hpp"

namespace oncoloom::vnn {
namespace {

constexpr std::array<std::size_t, 5> sizes{Options::most_terms, 50, 25, 12, 6};
/// Further folds would not change the choice, so a large screen runs only the first.
constexpr std::size_t enough_pairs = 50000;
constexpr std::size_t min_cells = 10;

/// "errors" has a row of errors for each size, and "sizes" its terms and genes.
Archive follow_path(const Screen& screen, const learn::Split& fold, const Options& options, run::Unit& unit) {
  Path path(screen, fold.kept, options, unit.random);
  path.start(Stage(unit.monitor, 0, 0.25));
  Matrix<float> errors(sizes.size(), fold.held.size());
  Matrix<double> left(sizes.size(), 2);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const double done = 0.75 + 0.05 * static_cast<double>(k);
    path.prune_to(sizes[k], Stage(unit.monitor, k == 0 ? 0.25 : done, done));
    left(k, 0) = static_cast<double>(path.ontology().terms.size());
    left(k, 1) = static_cast<double>(genes_of(path.ontology().genes).size());
    if (k > 0 && left(k, 0) == left(k - 1, 0)) {
      std::ranges::copy(errors.row(k - 1), errors.row(k).begin());
      continue;
    }
    const Model model(path.model(false, Stage(unit.monitor, done, done + 0.05)));
    const std::vector<float> predicted = model.predict(screen.for_model(model, fold.held));
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      errors(k, i) = predicted[i] - screen.data.responses[fold.held[i]];
    }
  }
  return {.arrays = {{"errors", std::move(errors)}, {"sizes", std::move(left)}}};
}

/// Tests whether the deviations from the drugs' means go with the residuals, and by what to multiply them.
Evidence test_deviations(const Indices& cells, const std::vector<double>& deviations,
                         const std::vector<double>& residuals) {
  std::vector<double> agreement(std::ranges::max(cells) + 1, not_available);
  double squares = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    double& sum = agreement[cells[i]];
    sum = (std::isnan(sum) ? 0 : sum) + deviations[i] * residuals[i];
    squares += deviations[i] * deviations[i];
  }
  std::erase_if(agreement, [](double sum) { return std::isnan(sum); });
  if (agreement.size() < min_cells) return {};
  if (squares == 0) return {.p = 1};
  const auto count = static_cast<double>(agreement.size());
  const double mean = stats::mean(agreement);
  // Any two cell lines each help to predict the other, which up to doubles the variance of the sum.
  const double t = mean / (stats::standard_deviation(agreement) * std::sqrt(2 / count));
  const double tail = stats::t_two_sided(t, count - 1) / 2;
  Evidence evidence{.p = t > 0 ? tail : 1 - tail};
  if (evidence.p < Evidence::max_p) {
    // The best slope, less the part of it that chance could have given.
    const double least = stats::t_critical(2 * Evidence::max_p, count - 1);
    evidence.slope = count * mean / squares * (1 - std::pow(least / t, 2));
  }
  return evidence;
}

}  // namespace

std::vector<PathPoint> validate_sizes(const Screen& screen, const Indices& rows, const Options& options,
                                      run::Scheduler& scheduler) {
  std::vector<learn::Split> folds =
      make_folds(screen.data, rows, Split::pairs, options.folds, scheduler.random("folds of pairs"));
  if (folds.empty()) return {};
  folds.resize(std::min(folds.size(), (enough_pairs - 1) / folds[0].held.size() + 1));
  const std::vector<Archive> results = scheduler.run(
      "choosing the size", numbered_names("path ", folds.size()),
      [&](run::Unit& unit) { return follow_path(screen, folds[unit.index], options, unit); },
      training_bytes(screen, options));

  std::vector<PathPoint> path;
  std::vector<std::vector<double>> errors(sizes.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    PathPoint& point = path.emplace_back(PathPoint{.max_terms = sizes[k]});
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
      const auto own = results[fold].array<float>("errors", sizes.size(), folds[fold].held.size()).row(k);
      for (const double error : own) errors[k].push_back(error * error);
      const auto& left = results[fold].array<double>("sizes", sizes.size(), 2);
      point.terms += left(k, 0) / static_cast<double>(folds.size());
      point.genes += left(k, 1) / static_cast<double>(folds.size());
    }
    point.mse = stats::mean(errors[k]);
  }
  const auto best =
      static_cast<std::size_t>(std::ranges::min_element(path, {}, &PathPoint::mse) - path.begin());
  std::size_t chosen = best;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    std::vector<double> excess(errors[k].size());
    std::ranges::transform(errors[k], errors[best], excess.begin(), std::minus());
    path[k].excess_se = stats::standard_deviation(excess) / std::sqrt(static_cast<double>(excess.size()));
    if (path[k].mse <= path[best].mse + path[k].excess_se) chosen = k;
  }
  path[chosen].chosen = true;
  return path;
}

Archive check_fold(const Screen& screen, const learn::Split& fold, std::size_t terms, const Options& options,
                   run::Unit& unit) {
  Path path(screen, fold.kept, options, unit.random);
  if (options.rounds > 0) {  // otherwise every gene stays, whatever the weights
    path.start(Stage(unit.monitor, 0, 0.3));
    path.prune_to(terms, Stage(unit.monitor, 0.3, 1));
  }
  const Data& data = screen.data;
  const Markers markers = path.markers();
  const Measured& measured = path.measured();
  const Indices place = positions_in(measured.drugs, data.drug_names.size());
  Matrix<double> parts(2, fold.held.size());  // the drug's mean, and the deviation from it
  for (std::size_t i = 0; i < fold.held.size(); ++i) {
    const Index drug = place[data.drugs[fold.held[i]]];
    parts(0, i) = drug == absent ? measured.mean : measured.drug_means[drug];
    for (std::size_t m = 0; m < markers.genes.size() && drug != absent; ++m) {
      const double altered = data.genotypes(data.cells[fold.held[i]], markers.genes[m]) ? 1 : 0;
      parts(1, i) += markers.effects(drug, m) * (altered - markers.frequencies[m]);
    }
  }
  return {.arrays = {{"parts", std::move(parts)}},
          .lists = {{"terms", path.ontology().terms}, {"genes", path.ontology().genes}}};
}

Check weigh(const Data& data, const std::vector<learn::Split>& folds, std::span<const Archive> results,
            const std::string& model) {
  if (folds.empty()) return {};
  Indices rows;
  std::vector<double> means;
  std::vector<double> deviations;
  std::vector<double> residuals;
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    const auto& parts = results[fold].array<double>("parts", 2, folds[fold].held.size());
    for (std::size_t i = 0; i < parts.cols(); ++i) {
      const Index row = rows.emplace_back(folds[fold].held[i]);
      means.push_back(parts(0, i));
      deviations.push_back(parts(1, i));
      residuals.push_back(data.responses[row] - parts(0, i));
    }
  }
  Check check{test_deviations(pick(data.cells, rows), deviations, residuals)};
  // A drug's mean differs from fold to fold, and against the held cell lines, so it is left out of these.
  check.evidence.within_drug_pearson =
      score(model, pick(data.drugs, rows), deviations, residuals).within_drug_pearson;
  std::vector<double> predicted = means;
  for (std::size_t i = 0; i < rows.size(); ++i) predicted[i] += check.evidence.slope * deviations[i];
  const std::vector<double> observed = as_doubles(pick(data.responses, rows));
  check.scores = {{.model = model + "_new_cells",
                   .pearson = stats::pearson(predicted, observed),
                   .within_drug_pearson = check.evidence.within_drug_pearson,
                   .split = Split::cells,
                   .p = check.evidence.p},
                  {.model = "drug_mean_new_cells",
                   .pearson = data.drug_names.size() > 1 ? stats::pearson(means, observed) : not_available,
                   .split = Split::cells}};
  return check;
}

}  // namespace oncoloom::vnn
