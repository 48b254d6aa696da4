#pragma once

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/cli/figures.hpp"
#include "oncoloom/cli/tool.hpp"
#include "oncoloom/cohort/rates.hpp"

namespace oncoloom::cohort {

void add_survival(cli::Tool& tool);
void add_enrich(cli::Tool& tool);
void add_cooccur(cli::Tool& tool);
void add_compare(cli::Tool& tool);
void add_correlate(cli::Tool& tool);

/// A matrix or a MAF.
[[nodiscard]] FeatureTable read_features(const cli::Context& context, const std::string& flag,
                                         const io::Hints& hints);

/// --matrix, and the flags that choose among its features.
struct MatrixFlags {
  void add_to(cli::Command& command, const std::string& help);
  /// `samples` are those of another input, if there is one. With --feature-list and --dir, `unlisted` is
  /// given some of the other features.
  [[nodiscard]] FeatureTable read(const cli::Context& context, const Names& samples = {},
                                  FeatureTable* unlisted = nullptr) const;

  Names features;
};

using GroupTests = std::vector<GroupTest>;

/// Keeps rates.tsv, and shows it above the main table. The tests are only made under --dir.
void keep_rates(cli::Context& context, const std::string& main_table,
                const std::function<GroupTests(Monitor&)>& listed,
                const std::function<GroupTests(Monitor&)>& unlisted);

/// "p = 0.012", for a sentence.
[[nodiscard]] inline std::string spell_p(double p) {
  return p == 0 ? "p < 1e-300" : fmt::format("p = {:.2g}", p);
}

/// Writes write(out, row) for each row, on all threads.
template <class Row, class Write>
void write_rows(io::TsvWriter& out, const std::vector<Row>& rows, const Write& write) {
  out.rows(rows.size(), [&](io::TsvWriter& own, std::size_t i) { write(own, rows[i]); });
}

/// Says how many of the tests are significant, and draws their p-values if there are many.
template <class Row>
void summarise(cli::Context& context, const std::vector<Row>& rows) {
  if (!context.keeps()) return;
  std::vector<double> p;
  std::size_t significant = 0;
  for (const Row& row : rows) {
    if (!std::isnan(row.q)) p.push_back(row.p);
    significant += row.q < 0.05 ? 1 : 0;
  }
  if (p.size() > 1) context.finding(fmt::format("{} of {} tests have q < 0.05.", significant, p.size()));
  if (p.size() < 20) return;
  context.figure(
      "p_values",
      "The p-values. Chance alone spreads them evenly, or piles them near 1 when counts are small.",
      [&] { return svg(report::Histogram{"p", "Tests", std::move(p)}); });
}

}  // namespace oncoloom::cohort
