#include "oncoloom/rinn/train.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/regression.hpp"
#include "oncoloom/learn/split.hpp"
#include "oncoloom/rinn/model.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::rinn {
namespace {

constexpr std::size_t min_samples = 20;
constexpr double validation_share = 0.1;

/// The joined samples in id order, with features in name order.
struct Cohort {
  Description description;
  Names samples;
  Indices training;
  Indices validation;
  Indices test;
  BitMatrix deg_by_gene;
  Matrix<double> covariates;
  Data data;
};

Cohort assemble(const BinaryTable& sga, const BinaryTable& deg, const Sheet* all_covariates,
                const Options& options, run::Scheduler& scheduler) {
  std::vector<const Labels*> tables{&sga, &deg};
  const Sheet sheet =
      all_covariates != nullptr ? complete_cases(*all_covariates, scheduler.monitor()) : Sheet();
  if (all_covariates != nullptr) tables.push_back(&sheet);
  Join join = join_samples(tables, scheduler.monitor());
  const std::size_t count = join.samples.size();
  if (count < min_samples) {
    throw InputError(
        fmt::format("training needs at least {} samples, but the inputs share {}", min_samples, count));
  }
  auto [rest, test] = learn::hold_out(all_indices(count), options.holdout, scheduler.random("test"));
  auto [training, validation] =
      learn::hold_out(rest, options.patience > 0 ? validation_share : 0, scheduler.random("validation"));
  Cohort cohort{{}, std::move(join.samples), std::move(training), std::move(validation), std::move(test)};

  const Indices inputs = order_by_name(sga.features);
  const Indices outputs = order_by_name(deg.features);
  Description& description = cohort.description;
  description.inputs = pick(sga.features, inputs);
  description.outputs = pick(deg.features, outputs);
  cohort.covariates = Matrix<double>(count, 0);
  if (all_covariates != nullptr) {
    description.covariates = Covariates(sheet, join.rows[2], pick(join.rows[2], cohort.training));
    cohort.covariates = description.covariates.encode(sheet, join.rows[2]);
  }
  description.architecture = {.inputs = inputs.size(),
                              .covariates = cohort.covariates.cols(),
                              .outputs = outputs.size(),
                              .layers = options.layers.value_or(options.arch == Arch::rinn ? 8 : 2),
                              .hidden = options.hidden,
                              .arch = options.arch,
                              .activation = options.activation};
  const BitMatrix targets = deg.values.select(join.rows[1], outputs);
  cohort.deg_by_gene = targets.transposed();
  cohort.data = {compute::SparseRows(sga.values.select(join.rows[0], inputs)), compute::PackedRows(targets),
                 compute::Tensor(cohort.covariates.cast<float>())};
  return cohort;
}

/// genes x 1: the log-odds of each gene's training prevalence, kept finite by half a count.
Matrix<double> fit_prevalence(const Cohort& cohort) {
  Matrix<double> logits(cohort.deg_by_gene.rows(), 1);
  for (std::size_t gene = 0; gene < logits.rows(); ++gene) {
    double ones = 0;
    for (const Index i : cohort.training) ones += static_cast<double>(cohort.deg_by_gene(gene, i));
    logits(gene, 0) = std::log((ones + 0.5) / (static_cast<double>(cohort.training.size()) - ones + 0.5));
  }
  return logits;
}

/// genes x (1 + covariates): a lightly penalised logistic regression of each gene on the covariates.
Matrix<double> fit_covariates(const Cohort& cohort, int threads) {
  const std::size_t width = cohort.covariates.cols();
  learn::Design design(std::vector<double>(1 + width, 0.1));
  for (std::size_t i = 0; i < cohort.samples.size(); ++i) {
    design.add(0, 1);
    for (std::size_t j = 0; j < width; ++j) design.add(1 + j, cohort.covariates(i, j));
    design.end_row();
  }
  Matrix<double> coefficients(cohort.deg_by_gene.rows(), 1 + width);
  parallel_for(coefficients.rows(), threads, [&](std::size_t gene) {
    Indices outcome(cohort.samples.size());
    for_each_one(cohort.deg_by_gene.row(gene), [&](Index i) { outcome[i] = 1; });
    std::ranges::copy(learn::fit_logistic(design, cohort.training, outcome), coefficients.row(gene).begin());
  });
  return coefficients;
}

/// The evidence for a weight grows with the square root of the samples. The gradient of an output weight
/// falls with the number of genes, and that of an input weight does not; the exponent lies between.
/// The factor is about half of that at which networks on real tumours start to die.
double default_l1(std::size_t samples, std::size_t genes) {
  return 0.04 / (std::pow(static_cast<double>(genes), 0.75) * std::sqrt(static_cast<double>(samples)));
}

Archive fit(const Cohort& cohort, const Matrix<double>& baseline, const Options& options, run::Unit& unit) {
  const Architecture& shape = cohort.description.architecture;
  const double l1 = options.l1.value_or(default_l1(cohort.training.size(), shape.outputs));
  Network network(shape, std::min(options.batch, cohort.training.size()),
                  {&unit.random, static_cast<float>(l1), shape.covariates > 0 ? &baseline : nullptr});
  nn::Adam adam(network.parameters(), {.rate = options.lr});

  // The gradient needs no logarithm, so only an epoch's last batch pays for the loss's value.
  compute::Total last_batch;
  nn::Trainee trainee{
      .parameters = &network.parameters(),
      .step = [&](std::span<const Index> rows,
                  bool last) { network.step(cohort.data, rows, adam, last ? &last_batch : nullptr); },
      .loss = [&] { return last_batch.take() + l1 * network.sum_abs_w(); }};
  if (!cohort.validation.empty()) {
    trainee.validate = [&] {
      return network.cross_entropy(cohort.data, cohort.validation) + l1 * network.sum_abs_w();
    };
  }
  const nn::Schedule schedule{.epochs = options.epochs,
                              .batch = options.batch,
                              .drop_last = true,
                              .patience = options.patience,
                              .min_gain = 5e-5};
  const nn::History history = nn::train(trainee, adam, schedule, cohort.training, unit.random, unit.monitor);

  Archive model;
  cohort.description.store(model);
  network.parameters().store(model);
  history.store(model);
  model.set_number("l1", l1);
  return model;
}

/// logit(position among the test rows, gene) scored against the truth, gene by gene.
template <class Logit>
std::vector<Score> score_genes(const Cohort& cohort, int threads, Logit logit) {
  std::vector<Score> scores(cohort.deg_by_gene.rows());
  parallel_for(scores.size(), threads, [&](std::size_t gene) {
    std::vector<stats::Scored> items;
    double loss = 0;
    for (std::size_t i = 0; i < cohort.test.size(); ++i) {
      const auto& item =
          items.emplace_back(stats::Scored{logit(i, gene), cohort.deg_by_gene(gene, cohort.test[i])});
      loss += learn::log_loss(item.score, item.positive);
    }
    const stats::Ranking ranking = stats::rank_scores(items);
    scores[gene] = {cohort.description.outputs[gene], loss / static_cast<double>(items.size()), ranking.auroc,
                    ranking.aupr};
  });
  return scores;
}

Score average(std::string name, const std::vector<Score>& genes) {
  const auto mean_of = [&](double Score::* field) {
    std::vector<double> values;
    for (const Score& gene : genes) {
      if (!std::isnan(gene.*field)) values.push_back(gene.*field);
    }
    return stats::mean(values);
  };
  return {std::move(name), mean_of(&Score::cel), mean_of(&Score::auroc), mean_of(&Score::aupr)};
}

Score score_baseline(std::string name, const Cohort& cohort, const Matrix<double>& coefficients,
                     int threads) {
  return average(std::move(name), score_genes(cohort, threads, [&](std::size_t i, std::size_t gene) {
                   double logit = coefficients(gene, 0);
                   for (std::size_t j = 1; j < coefficients.cols(); ++j) {
                     logit += coefficients(gene, j) * cohort.covariates(cohort.test[i], j - 1);
                   }
                   return static_cast<float>(logit);
                 }));
}

}  // namespace

Result train(const BinaryTable& sga, const BinaryTable& deg, const Sheet* covariates, const Options& options,
             run::Scheduler& scheduler) {
  const Cohort cohort = assemble(sga, deg, covariates, options, scheduler);
  Monitor& monitor = scheduler.monitor();
  const int threads = scheduler.threads();
  monitor.note(fmt::format("{} samples train, {} choose the epoch and {} are scored", cohort.training.size(),
                           cohort.validation.size(), cohort.test.size()));
  const Matrix<double> prevalence = fit_prevalence(cohort);
  const Matrix<double> baseline = covariates != nullptr ? fit_covariates(cohort, threads) : prevalence;

  Result result{.samples = cohort.samples, .roles = Names(cohort.samples.size(), "train")};
  for (const Index i : cohort.validation) result.roles[i] = "validation";
  for (const Index i : cohort.test) result.roles[i] = "test";
  result.model = std::move(
      scheduler
          .run("training", {"network"}, [&](run::Unit& unit) { return fit(cohort, baseline, options, unit); })
          .front());
  result.history = nn::History::load(result.model);
  monitor.note(fmt::format("kept epoch {} of {}, with --l1 {:.3g}", result.history.kept_epoch,
                           result.history.loss.size(), result.model.number("l1")));

  const auto network = load_network(result.model);
  const Matrix<float> logits = network->logits(cohort.data, cohort.test).transposed();
  result.gene_scores =
      score_genes(cohort, threads, [&](std::size_t i, std::size_t gene) { return logits(gene, i); });
  result.scores.push_back(average(result.model.text("arch"), result.gene_scores));
  result.scores.front().sum_abs_w = network->sum_abs_w();
  if (covariates != nullptr) result.scores.push_back(score_baseline("covariates", cohort, baseline, threads));
  result.scores.push_back(score_baseline("prevalence", cohort, prevalence, threads));
  return result;
}

}  // namespace oncoloom::rinn
