#include "oncoloom/cli/figures.hpp"

#include <cmath>

#include "commands.hpp"
#include "oncoloom/report/map.hpp"

namespace oncoloom::cae {

double error_of(const Score& score) {
  return std::isnan(score.held_out_mse) ? score.training_mse : score.held_out_mse;
}

void draw_scores(cli::Context& context, const std::vector<Score>& scores) {
  const Names names = cli::each(scores, &Score::selector);
  const std::string rows = std::isnan(scores[0].held_out_mse) ? "training" : "held-out";
  context.figure("scores", "The error of rebuilding the " + rows + " samples; lower is better.", [&] {
    return svg(report::Bars{"Mean squared error", names, cli::each(scores, error_of), true});
  });
  if (std::isnan(scores[0].accuracy)) return;
  context.figure("accuracy", "The accuracy of a linear SVM on samples that it did not learn from.", [&] {
    return svg(report::Bars{"Accuracy", names, cli::each(scores, &Score::accuracy), true});
  });
}

void keep_embedding(cli::Context& context, io::TsvWriter& out, const Names& prefix, const Cohort& cohort,
                    const Indices& features, std::size_t most, const std::string& figure,
                    const std::string& caption) {
  if (most == 0) return;
  const Embedding embedding = embed(cohort, features, most, context.scheduler());
  report::Map map;
  for (const std::string& name : cohort.class_names) map.groups.push_back({name});
  map.groups.emplace_back();  // for the samples without a label
  for (std::size_t i = 0; i < embedding.rows.size(); ++i) {
    const Index row = embedding.rows[i];
    report::Series& group =
        cohort.classes[row] == absent ? map.groups.back() : map.groups[cohort.classes[row]];
    group.x.push_back(embedding.points(0, i));
    group.y.push_back(embedding.points(1, i));
    for (const std::string& cell : prefix) out.cell(cell);
    out.row(cohort.data.samples[row], group.name.empty() ? "NA" : group.name, embedding.points(0, i),
            embedding.points(1, i));
  }
  context.figure(figure, caption, [&] { return svg(map); });
}

}  // namespace oncoloom::cae
