#include "oncoloom/cevae/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <tuple>

#include "cevae/cohort.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

/// An estimate, and where its data are.
struct Row : Estimate {
  const Cohort* cohort = nullptr;
  Index gene_column = 0;
  std::size_t outcome_row = 0;
};

std::vector<Row> screen(const std::vector<Cohort>& cohorts, const Names& genes, run::Scheduler& scheduler) {
  std::vector<std::pair<const Cohort*, Index>> tests;
  for (const Cohort& cohort : cohorts) {
    for (const Index gene : cohort.genes()) tests.emplace_back(&cohort, gene);
  }
  std::vector<std::vector<Row>> by_test(tests.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(tests.size(), scheduler.threads(), [&](std::size_t t) {
    const auto [cohort, gene] = tests[t];
    const Indices treatment = cohort->treatment(gene);
    const auto carriers = static_cast<std::size_t>(std::ranges::count(treatment, 1U));
    const std::vector<Effect> effects = doubly_robust(treatment, cohort->adjustment(gene), cohort->outcomes(),
                                                      scheduler.random("folds").derive(genes[gene]));
    for (std::size_t k = 0; k < effects.size(); ++k) {
      by_test[t].push_back({{effects[k], cohort->outcome_names()[k], genes[gene], treatment.size(), carriers},
                            cohort,
                            gene,
                            k});
    }
    scheduler.monitor().progress("screening",
                                 static_cast<double>(++done) / static_cast<double>(tests.size()));
  });
  std::vector<Row> rows;
  for (const auto& some : by_test) rows.insert(rows.end(), some.begin(), some.end());
  return rows;
}

/// By outcome, then by ascending `key` with NaN last, then by gene.
template <class Key>
void sort_rows(std::vector<Row>& rows, Key key) {
  std::ranges::sort(rows, {}, [&](const Row& row) {
    const double value = key(row);
    return std::tuple(std::string_view(row.outcome),
                      std::isnan(value) ? std::numeric_limits<double>::infinity() : value,
                      std::string_view(row.gene));
  });
}

/// Calls use(rows of one outcome) for each.
template <class Use>
void for_each_outcome(std::vector<Row>& rows, Use use) {
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last =
        std::find_if(first, rows.end(), [&](const Row& row) { return row.outcome != first->outcome; });
    use(std::span(first, last));
    first = last;
  }
}

void fit_networks(const std::vector<Row*>& rows, const Options& options, run::Scheduler& scheduler) {
  Names ids;
  for (const Row* row : rows) {
    for (std::size_t run = 1; run <= options.runs; ++run) {
      ids.push_back(fmt::format("{}\t{}\t{}", row->outcome, row->gene, run));
    }
  }
  if (!ids.empty()) scheduler.monitor().note(fmt::format("fitting {} networks", ids.size()));
  const std::vector<Archive> results = scheduler.run("fitting networks", ids, [&](run::Unit& unit) {
    const Row& row = *rows[unit.index / options.runs];
    Problem problem = row.cohort->problem(row.gene_column, row.outcome_row, !options.as_published);
    Archive result;
    result.set_number("effect",
                      stats::mean(fit_network(std::move(problem), options, unit.random, unit.monitor)));
    return result;
  });
  for (std::size_t i = 0; i < results.size(); ++i) {
    rows[i / options.runs]->runs.push_back(results[i].number("effect"));
  }
}

}  // namespace

std::vector<Estimate> estimate(const BinaryTable& mutations, const Table<double>& outcomes,
                               const Sheet* covariates, const Options& options, run::Scheduler& scheduler) {
  const std::vector<Cohort> cohorts =
      Cohort::assemble(mutations, outcomes, covariates, options, scheduler.monitor());
  scheduler.monitor().note(fmt::format("adjusting for the mutation burden, counted over the {} genes of {}",
                                       mutations.features.size(), mutations.source));
  std::vector<Row> rows = screen(cohorts, mutations.features, scheduler);
  sort_rows(rows, [](const Row& row) { return row.p; });

  const bool only_leading = options.genes.empty() && options.leading > 0;
  std::vector<Row*> with_networks;
  std::size_t untested = 0;
  for_each_outcome(rows, [&](std::span<Row> of_outcome) {
    std::vector<double> p;
    for (const Row& row : of_outcome) p.push_back(row.p);
    const std::vector<double> q = stats::benjamini_hochberg(p);
    for (std::size_t i = 0; i < of_outcome.size(); ++i) {
      Row& row = of_outcome[i];
      row.q = q[i];
      untested += std::isnan(row.p) ? 1 : 0;
      if (only_leading ? i < options.leading && !std::isnan(row.p) : !std::isnan(row.effect)) {
        with_networks.push_back(&row);
      }
    }
  });
  if (untested > 0) {
    scheduler.monitor().note(
        fmt::format("{} rows get no p, having fewer than {} carriers or non-carriers", untested, min_arm));
  }
  fit_networks(with_networks, options, scheduler);
  if (options.as_published && options.runs > 0) {
    sort_rows(rows, [](const Row& row) { return -stats::mean(row.runs); });
  }
  return {rows.begin(), rows.end()};
}

}  // namespace oncoloom::cevae
