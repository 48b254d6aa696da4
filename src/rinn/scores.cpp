#include "rinn/scores.hpp"

#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/regression.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::rinn {

std::vector<Score> score_genes(const Cohort& cohort, const Indices& rows, const Matrix<float>& logits,
                               bool trapezoid) {
  std::vector<Score> scores(cohort.genes());
  parallel_for(scores.size(), [&](std::size_t gene) {
    std::vector<stats::Scored> items(rows.size());
    double loss = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      items[i] = {logits(i, gene), cohort.deg_by_gene(gene, rows[i])};
      loss += learn::log_loss(items[i].score, items[i].positive);
    }
    const stats::Ranking ranking = stats::rank_scores(items);
    scores[gene] = {cohort.description.outputs[gene], loss / static_cast<double>(rows.size()), ranking.auroc,
                    trapezoid ? ranking.trapezoid_aupr : ranking.aupr};
  });
  return scores;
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

}  // namespace oncoloom::rinn
