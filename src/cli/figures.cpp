#include "oncoloom/cli/figures.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cli {

void keep_history(Context& context, const nn::History& history, const std::string& loss_label) {
  context.keep("history.tsv", [&](io::TsvWriter& out) {
    out.row("epoch", "loss", "validation");
    for (std::size_t i = 0; i < history.loss.size(); ++i) {
      out.row(i + 1, history.loss[i], history.validation[i]);
    }
  });
  context.figure("history", "The loss in each epoch, leaving out any early ones that are far above the rest.",
                 [&] {
                   const double ceiling = 2 * stats::quantile(history.loss, 0.75);
                   report::Lines lines{"Epoch", loss_label, {{"training"}, {"validation"}}};
                   for (std::size_t s = 0; s < 2; ++s) {
                     const std::vector<double>& losses = s == 0 ? history.loss : history.validation;
                     for (std::size_t i = 0; i < losses.size(); ++i) {
                       if (std::isnan(losses[i]) || (lines.series[s].x.empty() && losses[i] > ceiling)) {
                         continue;
                       }
                       lines.series[s].x.push_back(static_cast<double>(i + 1));
                       lines.series[s].y.push_back(losses[i]);
                     }
                   }
                   if (lines.series[1].x.empty()) lines.series.pop_back();
                   return svg(lines);
                 });
}

report::Heatmap clustered(report::Heatmap heatmap) {
  Matrix<double> points = heatmap.values.transposed();
  std::ranges::replace_if(points.flat(), [](double value) { return !std::isfinite(value); }, 0);
  heatmap.tree = learn::ward_tree(points, std::vector<double>(points.cols(), 1));
  return heatmap;
}

}  // namespace oncoloom::cli
