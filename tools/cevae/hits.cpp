#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cevae/results.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cevae {
namespace {

void report_on(const std::vector<Hits>& rows, bool has_drivers, cli::Context& context) {
  const Names outcomes = cli::first(distinct(cli::each(rows, &Hits::outcome)), 4);
  for (std::size_t k = 0; k < outcomes.size(); ++k) {
    report::Bars bars{has_drivers ? "Known drivers (%)" : "Mann-Whitney p < 0.05 (%)"};
    Names clauses;
    for (const Hits& hits : rows) {
      if (hits.outcome != outcomes[k] || hits.genes.empty()) continue;
      const std::size_t count = has_drivers ? hits.drivers.size() : hits.mann_whitney;
      bars.names.push_back(hits.selection);
      bars.values.push_back(100 * static_cast<double>(count) / static_cast<double>(hits.genes.size()));
      clauses.push_back(fmt::format("{} of {} {}", count, hits.genes.size(), hits.selection));
      if (has_drivers) bars.reference = 100 * hits.expected / static_cast<double>(hits.genes.size());
    }
    if (clauses.empty()) continue;
    context.finding(fmt::format("{}: {} genes {}.", outcomes[k], cli::joined(clauses, ", "),
                                has_drivers ? "are known drivers" : "differ by Mann-Whitney's test"));
    context.figure(fmt::format("hits_{}", k + 1),
                   outcomes[k] + (has_drivers ? ": the line is the share among all the scan's genes." : "."),
                   [&] { return svg(bars); });
  }
  context.finding(
      "Mann-Whitney tests of genes chosen on the same data confirm nothing. Compare each selection with "
      "most_mutated, which ignores the outcome.");
}

}  // namespace

void add_hits(cli::Tool& tool) {
  cli::Command& command =
      tool.command("hits", "Set a scan's leading genes beside known drivers and Mann-Whitney tests");
  auto& top = command.args<std::size_t>();
  top = 10;
  command.input("--effects", "The main table of estimate").required();
  command.input("--drivers", "A list of genes, such as the Cancer Gene Census");
  command.option("--top", top, cli::at_least(1), "The genes to take from each ranking");
  command.outputs = {"hits.tsv"};

  command.run = [&](cli::Context& context) {
    const std::vector<Scan> scans = read_scans(context.input("--effects"), context.monitor());
    const Names drivers = context.read_names_if_given("--drivers", io::Listing::features);
    const std::vector<Hits> rows = find_hits(scans, drivers, top, context.monitor());
    report_on(rows, !drivers.empty(), context);
    context.write_main([&](io::TsvWriter& out) {
      out.row("outcome", "selection", "candidates", "selected", "mann_whitney", "drivers", "expected",
              "odds_ratio", "ci_low", "ci_high", "p", "driver_genes", "genes");
      for (const Hits& hits : rows) {
        out.row(hits.outcome, hits.selection, hits.candidates, hits.genes.size(), hits.mann_whitney,
                drivers.empty() ? not_available : static_cast<double>(hits.drivers.size()), hits.expected,
                hits.odds_ratio.estimate, hits.odds_ratio.low, hits.odds_ratio.high, hits.p,
                cli::joined(hits.drivers, ","), cli::joined(hits.genes, ","));
      }
    });
  };
}

}  // namespace oncoloom::cevae
