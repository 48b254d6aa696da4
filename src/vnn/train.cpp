#include <fmt/format.h>

#include <cmath>

#include "oncoloom/stats/metrics.hpp"
#include "vnn/screen.hpp"

namespace oncoloom::vnn {
namespace {

Score score(std::string model, const Screen& screen, const std::vector<double>& predicted) {
  std::vector<double> observed;
  std::vector<Indices> by_drug(screen.drugs.size());
  for (Index i = 0; i < screen.test.size(); ++i) {
    observed.push_back(screen.observed[screen.test[i]]);
    by_drug[screen.data.drugs[screen.test[i]]].push_back(i);
  }
  std::vector<double> within;
  for (const Indices& rows : by_drug) {
    if (rows.size() < 3) continue;
    if (const double r = stats::pearson(pick(predicted, rows), pick(observed, rows)); !std::isnan(r)) {
      within.push_back(r);
    }
  }
  return {std::move(model), stats::pearson(predicted, observed), stats::mean(within)};
}

/// Adds to each pair's `fitted` value the mean residual of its group's fitting rows.
void add_group_means(const Screen& screen, const Indices& groups, std::vector<double>& fitted) {
  std::vector<double> sums(std::ranges::max(groups) + 1);
  std::vector<double> counts(sums.size());
  for (const Indices* rows : {&screen.training, &screen.validation}) {
    for (const Index row : *rows) {
      sums[groups[row]] += screen.observed[row] - fitted[row];
      ++counts[groups[row]];
    }
  }
  for (std::size_t row = 0; row < fitted.size(); ++row) {
    fitted[row] += sums[groups[row]] / std::max(1.0, counts[groups[row]]);
  }
}

void add_baselines(const Screen& screen, std::vector<Score>& scores) {
  std::vector<double> fitted(screen.observed.size());
  add_group_means(screen, Indices(fitted.size()), fitted);
  add_group_means(screen, screen.data.drugs, fitted);
  scores.push_back(score("drug_mean", screen, pick(fitted, screen.test)));
  add_group_means(screen, screen.data.cells, fitted);
  scores.push_back(score("two_means", screen, pick(fitted, screen.test)));
}

}  // namespace

Result train(const Inputs& inputs, const Options& options, run::Scheduler& scheduler) {
  const Screen screen = assemble(inputs, options, scheduler);
  Result result{std::move(
      scheduler.run("training", {"network"}, [&](run::Unit& unit) { return fit(screen, options, unit); })
          .front())};
  result.history = nn::History::load(result.model);

  const Predictor predictor(result.model);
  result.predicted = predictor.predict(screen.data, screen.test);
  result.test = {.cells = pick(screen.cells, pick(screen.data.cells, screen.test)),
                 .drugs = pick(screen.drugs, pick(screen.data.drugs, screen.test)),
                 .values = pick(screen.observed, screen.test)};

  const Survivors left = predictor.survivors();
  const Ontology& ontology = screen.description.ontology;
  for (const auto& [term, child] : left.child_links) {
    result.survivors.children.push_back({ontology.terms[term], ontology.terms[child]});
  }
  for (const auto& [term, gene] : left.gene_links) {
    result.survivors.genes.push_back({ontology.terms[term], ontology.genes[gene]});
  }
  if (options.rounds > 0 && ontology.terms.size() <= options.max_terms) {
    scheduler.monitor().warn(
        fmt::format("the ontology has only {} terms; lower --max-terms to prune it", ontology.terms.size()));
  }
  if (left.genes == 0) {
    scheduler.monitor().warn(
        "no gene survived, so the model ignores the genotypes; lower --l0 or --group-lasso");
  }
  if (options.rounds > 0 && options.max_terms > 0 && left.terms > options.max_terms) {
    scheduler.monitor().warn(
        fmt::format("{} terms are left after the last round; raise --rounds", left.terms));
  }

  Score& network = result.scores.emplace_back(score(options.rounds > 0 ? "pruned" : "unpruned", screen,
                                                    {result.predicted.begin(), result.predicted.end()}));
  network.terms = static_cast<double>(left.terms);
  network.genes = static_cast<double>(left.genes);
  add_baselines(screen, result.scores);
  return result;
}

}  // namespace oncoloom::vnn
