#pragma once

#include "oncoloom/cli/context.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/nn/training.hpp"
#include "oncoloom/report/figures.hpp"

/// The tables and figures that several tools keep.
namespace oncoloom::cli {

/// Keeps history.tsv and draws it.
void keep_history(Context& context, const nn::History& history, const std::string& loss_label);

/// `heatmap` with its rows clustered by Ward's method. Missing values count as zero.
[[nodiscard]] report::Heatmap clustered(report::Heatmap heatmap);

/// One field of each of `rows`.
template <class Row, class Field>
[[nodiscard]] auto each(const std::vector<Row>& rows, Field field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, const Row&>>> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(std::invoke(field, row));
  return values;
}

/// The first `most` of `rows`.
template <class Row>
[[nodiscard]] std::vector<Row> first(const std::vector<Row>& rows, std::size_t most) {
  return {rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::min(most, rows.size()))};
}

/// Draws the distribution of a matrix's values, from an even sample if it is large.
template <class T>
void draw_values(Context& context, const Matrix<T>& values, const std::string& label) {
  context.figure("values", "The distribution of the table's values.", [&] {
    constexpr std::size_t most = 1000003;
    const std::size_t count = std::min(most, values.size());
    report::Histogram histogram{label, count < values.size() ? "Count, in a sample" : "Count"};
    for (std::size_t i = 0; i < count; ++i) {
      histogram.values.push_back(values.flat()[i * values.size() / count]);
    }
    return svg(histogram);
  });
}

}  // namespace oncoloom::cli
