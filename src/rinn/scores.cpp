#include "rinn/scores.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/compute/scores.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "rinn/baselines.hpp"

namespace oncoloom::rinn {

Scores Scorer::of_logits(std::string name, const Matrix<float>& logits) const {
  std::vector<compute::BinaryScores> columns(cohort_.genes());
  parallel_blocks(columns.size(), word_bits, [&](std::size_t first, std::size_t count) {
    compute::score_columns(logits, truth_, first, std::span(columns).subspan(first, count));
  });
  std::vector<Score> by_gene;
  for (const compute::BinaryScores& column : columns) {
    by_gene.push_back({cohort_.description.outputs[by_gene.size()], column.cross_entropy, column.auroc,
                       trapezoid_ ? column.trapezoid_aupr : column.aupr});
  }
  return {average(std::move(name), by_gene), std::move(by_gene)};
}

Scores Scorer::of_network(const Archive& model) const {
  const auto network = load_network(model);
  Scores scores = of_logits(model.text("arch"), network->logits(cohort_.data, rows_));
  scores.mean.sum_abs_w = network->sum_abs_w();
  return scores;
}

Scores Scorer::of_coefficients(const Matrix<double>& coefficients) const {
  return of_logits(coefficients.cols() > 1 ? "covariates" : "prevalence",
                   linear_logits(cohort_, rows_, coefficients));
}

std::vector<Scores> Scorer::of_baselines(const Indices& seen, const Matrix<double>& baseline) const {
  std::vector<Scores> all{of_coefficients(baseline)};
  if (baseline.cols() > 1) all.push_back(of_coefficients(fit_prevalence(cohort_, seen)));
  return all;
}

Score average(std::string name, const std::vector<Score>& scores) {
  const auto mean_of = [&](double Score::* field) {
    std::vector<double> values;
    for (const Score& score : scores) {
      if (!std::isnan(score.*field)) values.push_back(score.*field);
    }
    return stats::mean(values);
  };
  return {std::move(name), mean_of(&Score::cel), mean_of(&Score::auroc), mean_of(&Score::aupr),
          mean_of(&Score::sum_abs_w)};
}

void report_unranked(const std::vector<Score>& by_gene, Monitor& monitor) {
  Names genes;
  for (const Score& gene : by_gene) {
    if (std::isnan(gene.auroc)) genes.push_back(gene.name);
  }
  if (genes.empty()) return;
  monitor.log(genes.size() < by_gene.size() ? Monitor::Level::note : Monitor::Level::warning,
              fmt::format("no auroc or aupr for {}: the scored samples do not have both classes",
                          genes.size() < by_gene.size() ? preview(genes) : "any gene"));
}

}  // namespace oncoloom::rinn
