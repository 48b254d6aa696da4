#include "oncoloom/cevae/estimate.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

void report_on(const std::vector<Estimate>& rows, cli::Context& context) {
  std::size_t number = 0;
  for (const std::string& outcome : cli::first(distinct(cli::each(rows, &Estimate::outcome)), 4)) {
    const auto own =
        pick(rows, indices_where(rows.size(), [&](Index i) { return rows[i].outcome == outcome; }));
    const Estimate& top = own.front();
    context.finding(
        fmt::format("{}: {} of {} genes have q < 0.05. The effect of {} is {:.3g}{}, beside a plain "
                    "difference of {:.3g}.",
                    outcome, std::ranges::count_if(own, [](const Estimate& row) { return row.q < 0.05; }),
                    own.size(), top.gene, top.effect,
                    std::isnan(top.p) ? "" : fmt::format(" ({:.3g} to {:.3g})", top.ci_low, top.ci_high),
                    top.difference));
    context.figure(
        fmt::format("effects_{}", ++number), "Adjusted effects on " + outcome + ", with 95% intervals.", [&] {
          return svg(report::Forest{"Effect", false, cli::each(cli::first(own, 12), [](const Estimate& row) {
                                      return report::Forest::Row{row.gene, row.effect, row.ci_low,
                                                                 row.ci_high};
                                    })});
        });
    if (own.size() < 5) continue;
    context.figure(fmt::format("adjustment_{}", number),
                   "What adjustment does to each gene's estimate for " + outcome + ".", [&] {
                     return svg(report::Scatter{
                         "Plain difference",
                         "Adjusted effect",
                         {{"", cli::each(own, &Estimate::difference), cli::each(own, &Estimate::effect)}},
                         true});
                   });
  }
}

}  // namespace

void add_estimate(cli::Tool& tool) {
  cli::Command& command = tool.command("estimate", "Estimate each gene's effect on each outcome");
  auto& options = command.args<Options>();
  command.input("--mutations", "A 0/1 matrix or a MAF").required();
  command.input("--outcome", "A numeric table, such as the output of activity").required();
  command.input("--covariates", "A row for each sample: subtype, purity and the like");
  command.takes_matrices();
  command.option("--column", options.columns, "A,B", "The outcomes to use; all by default");
  command.option("--genes", options.genes, "A,B", "The genes to test; by default, scan the candidates");
  command.option("--candidates", options.candidates, cli::at_least(1), "Scan the N most mutated genes");
  command
      .option("--leading", options.leading, cli::at_least(0),
              "In a scan, fit networks for the N smallest p; 0 for all")
      .may_change();
  command
      .option("--runs", options.runs, cli::between(0, 1e4),
              "Networks for each gene and outcome; 0 skips them")
      .may_change();
  command.option("--epochs", options.epochs, cli::at_least(1), "Passes over the data; the best is kept");
  command.option("--batch", options.batch, cli::at_least(1), "Samples in a step");
  command.option("--lr", options.lr, cli::positive, "Adam's rate");
  command.option("--hidden", options.architecture.hidden, cli::between(1, 10000),
                 "Width of the hidden layers");
  command.option("--latent", options.architecture.latent, cli::between(1, 1000),
                 "Dimensions of the hidden confounder");
  command.paper_preset = [&] { options = Options::paper(); };
  command.outputs = {"effects.tsv", "runs.tsv"};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    const BinaryTable mutations =
        context.read_binary("--mutations", {.samples = io::possible_samples(context.input("--outcome"))});
    const auto outcomes = context.read_table<double>("--outcome", {.samples = mutations.samples});
    const auto covariates = context.read_sheet_if_given("--covariates");
    const std::vector<Estimate> rows =
        estimate(mutations, outcomes, covariates.get(), options, context.scheduler());

    report_on(rows, context);
    context.keep("runs.tsv", [&](io::TsvWriter& out) {
      out.row("outcome", "gene", "run", "cevae");
      for (const Estimate& row : rows) {
        for (std::size_t i = 0; i < row.runs.size(); ++i) out.row(row.outcome, row.gene, i + 1, row.runs[i]);
      }
    });
    context.write_main([&](io::TsvWriter& out) {
      out.row("outcome", "gene", "carriers", "cevae", "cevae_seed_sd", "difference", "effect", "se", "ci_low",
              "ci_high", "p", "q", "samples", "clipped");
      for (const Estimate& row : rows) {
        out.row(row.outcome, row.gene, row.carriers, stats::mean(row.runs),
                stats::standard_deviation(row.runs), row.difference, row.effect, row.se, row.ci_low,
                row.ci_high, row.p, row.q, row.samples, row.clipped);
      }
    });
  };
}

}  // namespace oncoloom::cevae
