#include "vnn/rivals.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "oncoloom/learn/elastic_net.hpp"
#include "oncoloom/learn/forest.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "vnn/drugcell_fit.hpp"
#include "vnn/scores.hpp"
#include "vnn/study.hpp"

namespace oncoloom::vnn {
namespace {

template <class Predict>
Archive timed(const Predict& predict, Names genes, std::size_t terms, std::size_t parameters) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<double> predicted = predict();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  Archive result{.arrays = {{"predicted", as_row(predicted)}}, .lists = {{"genes", std::move(genes)}}};
  result.set_number("terms", static_cast<double>(terms));
  result.set_number("parameters", static_cast<double>(parameters));
  result.set_number("seconds", taken.count());
  return result;
}

Archive test_network(Archive archive, const Screen& screen, const Indices& held) {
  const Model model(std::move(archive));
  const Data data = screen.for_model(model, held);
  return timed([&] { return as_doubles(model.predict(data)); }, genes_of(model.ontology().genes),
               model.ontology().terms.size(), model.size());
}

/// A whole study as one unit. Each of its stages reports from zero to one, and gets half of the unit's.
class Halves : public Stage {
 public:
  explicit Halves(Monitor& whole) : Stage(whole, 0, 1) {}
  void progress(std::string_view task, double fraction) override {
    Stage::progress(task, (fraction + (task == "training" ? 1 : 0)) / 2);
  }
};

Archive prune(const Screen& screen, const learn::Split& rows, const Options& options, run::Unit& unit) {
  Halves monitor(unit.monitor);
  run::Scheduler inner({.seed = unit.random.next()}, monitor);
  return test_network(study(screen, rows.kept, options, inner).model, screen, rows.held);
}

/// The same wiring, with the genes dealt to it at random.
Screen shuffled(Screen screen, Random random) {
  const Indices dealt = random.permutation(screen.ontology.genes.size());
  for (Indices& genes : screen.ontology.annotations) {
    genes = pick(dealt, genes);
    std::ranges::sort(genes);
  }
  return screen;
}

learn::Predictors predictors(const Data& data, const Indices& rows) {
  std::vector<learn::BitBlock> blocks{{&data.genotypes, pick(data.cells, rows)}};
  if (data.fingerprints.cols() > 0) blocks.push_back({&data.fingerprints, pick(data.drugs, rows)});
  return learn::Predictors(std::move(blocks));
}

Names genes_with_weight(const Screen& screen, std::span<const double> weights) {
  const Names& genes = screen.ontology.genes;
  return genes_of(pick(genes, indices_where(genes.size(), [&](Index gene) { return weights[gene] != 0; })));
}

/// The responses in standard deviations, as glmnet takes them: the ridge's strength would depend on their
/// units.
struct Standardised {
  Standardised(const Data& data, const Indices& training) : values(as_doubles(data.responses)) {
    if (const double found = stats::standard_deviation(pick(values, training)); found > 0) sd = found;
    for (double& value : values) value /= sd;
  }

  [[nodiscard]] learn::ElasticNet net_on(const learn::Predictors& x, const Indices& rows) const {
    return {x, as_row(pick(values, rows)), {.l1_share = 0.5, .tolerance = 1e-5}};
  }

  std::vector<double> values;
  double sd = 1;
};

/// The penalties from the largest down to the one that validates best, held out as the test is.
std::vector<double> penalty_path(const Data& data, const Standardised& y, const learn::Split& rows,
                                 Monitor&& monitor) {
  constexpr std::size_t most = 14;
  constexpr std::size_t patience = 2;
  const learn::Predictors x = predictors(data, rows.kept);
  learn::ElasticNet net = y.net_on(x, rows.kept);
  std::vector<double> penalties;
  std::size_t best = 0;
  double least = 0;
  for (std::size_t k = 0; k < most && k <= best + patience; ++k) {
    Stage stage(monitor, static_cast<double>(k) / most, static_cast<double>(k + 1) / most);
    penalties.push_back(net.largest_penalty() * std::pow(0.5, k + 1));
    const Matrix<double> predicted = net.fit(penalties.back(), stage).predict(predictors(data, rows.held));
    double squares = 0;
    for (std::size_t i = 0; i < rows.held.size(); ++i)
      squares += std::pow(predicted(i, 0) - y.values[rows.held[i]], 2);
    if (k == 0 || squares < least) std::tie(best, least) = std::pair(k, squares);
  }
  penalties.resize(best + 1);
  return penalties;
}

Archive elastic_net(const Screen& screen, const learn::Split& rows, Split split, run::Unit& unit) {
  const Data& data = screen.data;
  const Standardised y(data, rows.kept);
  const std::vector<double> penalties =
      penalty_path(data, y, hold_out(data, rows.kept, split, 0.2, unit.random), Stage(unit.monitor, 0, 0.7));
  const learn::Predictors x = predictors(data, rows.kept);
  learn::ElasticNet net = y.net_on(x, rows.kept);
  learn::LinearModel model;
  Stage stage(unit.monitor, 0.7, 0.7);
  for (const double penalty : penalties) model = net.fit(penalty, stage);
  for (double& coefficient : model.coefficients.flat()) coefficient *= y.sd;
  model.intercepts[0] *= y.sd;
  const std::span<const double> weights = model.coefficients.flat();
  return timed([&] { return model.predict(predictors(data, rows.held)).column(0); },
               genes_with_weight(screen, weights), 0, weights.size() + 1 - std::ranges::count(weights, 0));
}

Archive random_forest(const Screen& screen, const learn::Split& rows, std::size_t trees, run::Unit& unit) {
  const Data& data = screen.data;
  const learn::Forest forest =
      learn::Forest::regression(predictors(data, rows.kept), as_doubles(pick(data.responses, rows.kept)),
                                {.trees = trees, .min_leaf = 5}, unit.random, unit.monitor);
  return timed([&] { return forest.predict(predictors(data, rows.held)).column(0); },
               genes_with_weight(screen, forest.importances()), 0, forest.nodes());
}

Archive drugcell(const Screen& screen, const Indices& rows, const CompareOptions& options, run::Unit& unit) {
  if (!options.pruning.as_published) return fit_drugcell(screen, rows, options.drugcell_epochs, unit);
  Options published = Options::paper(false);
  if (options.drugcell_epochs) published.epochs = options.drugcell_epochs;
  return fit_as_published(screen, rows, published, unit);
}

}  // namespace

Archive run_contestant(std::optional<Rival> rival, const Screen& screen, const learn::Split& rows,
                       Split split, const CompareOptions& options, run::Unit& unit) {
  if (!rival) return prune(screen, rows, options.pruning, unit);
  if (rival == Rival::shuffled)
    return prune(shuffled(screen, unit.random.derive("genes")), rows, options.pruning, unit);
  if (rival == Rival::drugcell)
    return test_network(drugcell(screen, rows.kept, options, unit), screen, rows.held);
  if (rival == Rival::elastic_net) return elastic_net(screen, rows, split, unit);
  return random_forest(screen, rows, options.trees, unit);
}

double contestant_bytes(const Screen& screen, const CompareOptions& options) {
  const auto pairs = static_cast<double>(screen.data.size());
  const auto features = static_cast<double>(screen.ontology.genes.size() + screen.bits.size());
  const auto trees =
      static_cast<double>(std::ranges::count(options.rivals, Rival::random_forest) * options.trees);
  // Beside a network, there are the folds of a study, or all the rows as one batch.
  return std::max(training_bytes(screen, options.pruning) + 150 * pairs,
                  trees * (2 * pairs + 8 * features) + 60 * pairs);
}

}  // namespace oncoloom::vnn
