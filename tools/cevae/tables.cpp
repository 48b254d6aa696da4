#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "commands.hpp"
#include "oncoloom/cevae/results.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

struct Args {
  Names cohorts;
  std::size_t top = 10;
};

/// brca.tsv.gz and brca/effects.tsv are both brca.
std::string cohort_name(const std::filesystem::path& path) {
  const std::string file = path.filename();
  const std::string stem = file.substr(0, file.find('.'));
  return stem == "effects" && path.has_parent_path() ? path.parent_path().filename().string() : stem;
}

std::vector<CohortScans> read_cohorts(const Names& names, cli::Context& context) {
  const std::vector<io::Source> sources = context.inputs("effects");
  if (!names.empty() && names.size() != sources.size()) {
    throw UsageError(fmt::format("--cohorts has {} names for {} files", names.size(), sources.size()));
  }
  std::vector<CohortScans> cohorts;
  for (const io::Source& source : sources) {
    const std::string name = names.empty() ? cohort_name(source.name()) : names[cohorts.size()];
    if (std::ranges::any_of(cohorts,
                            [&](const auto& other) { return lower_case(other.name) == lower_case(name); })) {
      throw UsageError("two files are both the cohort " + name, "name them with --cohorts");
    }
    cohorts.push_back({name, read_scans(source, context.monitor())});
  }
  return cohorts;
}

void compare_with_published(const std::vector<Cell>& cells, const std::string& outcome, std::size_t number,
                            cli::Context& context) {
  report::Scatter scatter{"Published", "Here", {}, true};
  Names clauses;
  for (const auto& [name, member] : {std::pair{"cevae", &Result::cevae}, std::pair{"effect", &Result::effect},
                                     std::pair{"difference", &Result::difference}}) {
    report::Series series{name};
    for (const Cell& cell : cells) {
      if (std::isnan(cell.result.*member + cell.published + cell.result.p)) continue;
      series.x.push_back(cell.published);
      series.y.push_back(cell.result.*member);
    }
    if (series.x.size() < 3) continue;
    clauses.push_back(fmt::format("{:.2f} with {}", stats::pearson(series.x, series.y), name));
    if (member != &Result::difference) scatter.series.push_back(std::move(series));
  }
  if (clauses.empty()) return;
  const auto calls = std::ranges::count_if(cells, [](const Cell& cell) {
    return !std::isnan(cell.result.p) && std::abs(cell.published) > 2 * cell.published_sd;
  });
  context.finding(
      fmt::format("Of the tested rows, {} published values exceed twice their sd. They correlate {}.", calls,
                  cli::joined(clauses, ", ")));
  context.figure(fmt::format("published_{}", number),
                 outcome + ": the tested genes beside their published values.", [&] { return svg(scatter); });
}

void report_on(const std::vector<Cell>& all, cli::Context& context) {
  const auto outcome_of = [](const Cell& cell) { return cell.result.outcome; };
  std::size_t number = 0;
  for (const std::string& outcome : cli::first(distinct(cli::each(all, outcome_of)), 4)) {
    const auto cells =
        pick(all, indices_where(all.size(), [&](Index i) { return outcome_of(all[i]) == outcome; }));
    const std::vector<double> strengths = cli::each(cells, [](const Cell& cell) { return -cell.result.p; });
    const Indices tested = largest(strengths, cells.size());
    context.finding(fmt::format(
        "{}: {} of {} rows have a test, and the interval excludes zero in {}.", outcome, tested.size(),
        cells.size(), std::ranges::count_if(cells, [](const Cell& cell) { return cell.result.p < 0.05; })));
    context.figure(
        fmt::format("effects_{}", ++number),
        outcome + ": the effects with the smallest p, with 95% intervals.", [&] {
          return svg(report::Forest{
              "Effect", false, cli::each(pick(cells, cli::first(tested, 15)), [](const Cell& cell) {
                const Result& result = cell.result;
                return report::Forest::Row{cell.cohort + " " + result.gene, result.effect, result.ci_low,
                                           result.ci_high};
              })});
        });
    compare_with_published(cells, outcome, number, context);
  }
}

}  // namespace

void add_tables(cli::Tool& tool) {
  cli::Command& command =
      tool.command("tables", "Tabulate several cohorts' effects, beside published ones if given");
  auto& args = command.args<Args>();
  command.inputs("effects", "The main table of estimate for each cohort").required();
  command.option("--cohorts", args.cohorts, "A,B",
                 "Their names; by default those of the files, or of their run directories");
  command.input("--published", "The rows to show, with the columns cohort, outcome, gene, ate and sd");
  command.option("--top", args.top, cli::at_least(1), "Otherwise, show each cohort's N most mutated genes");
  command.outputs = {"tables.tsv"};

  command.run = [&](cli::Context& context) {
    Monitor& monitor = context.monitor();
    const std::vector<CohortScans> cohorts = read_cohorts(args.cohorts, context);
    const std::vector<Cell> cells =
        context.has("--published")
            ? fill_cells(cohorts, read_published(context.input("--published"), monitor), monitor)
            : most_mutated_cells(cohorts, args.top);
    report_on(cells, context);
    context.write_main([&](io::TsvWriter& out) {
      out.row("outcome", "cohort", "gene", "carriers", "published", "published_sd", "cevae", "cevae_seed_sd",
              "difference", "effect", "se", "ci_low", "ci_high", "p", "mann_whitney_p");
      for (const auto& [cohort, result, published, published_sd] : cells) {
        out.row(result.outcome, cohort, result.gene, result.carriers, published, published_sd, result.cevae,
                result.cevae_seed_sd, result.difference, result.effect, result.se, result.ci_low,
                result.ci_high, result.p, result.mann_whitney_p);
      }
    });
  };
}

}  // namespace oncoloom::cevae
