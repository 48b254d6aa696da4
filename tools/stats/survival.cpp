#include "oncoloom/cohort/survival.hpp"

#include "commands.hpp"
#include "oncoloom/cohort/ranking.hpp"

namespace oncoloom::cohort {
namespace {

struct Args {
  MatrixFlags matrix;
  SurvivalOptions options;

  [[nodiscard]] std::string title(const SurvivalRow& row) const {
    return options.by.empty() ? row.feature : row.feature + " in " + row.group;
  }
};

std::string ratio_text(const SurvivalRow& row) {
  if (std::isnan(row.ci_low)) return fmt::format("no finite HR, p = {:.2g}", row.p);
  return fmt::format("HR {:.2f} ({:.2f}–{:.2f}), p = {:.2g}", row.hr, row.ci_low, row.ci_high, row.p);
}

std::string draw_curves(const SurvivalCurves& curves, const std::string& time_label) {
  report::KaplanMeier figure{time_label, ratio_text(curves.row), {}, "Survival by " + curves.row.feature};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string& name = curves.names[side];
    auto& curve = figure.curves.emplace_back(report::KaplanMeier::Curve{
        name == "low" || name == "high" ? name : curves.row.feature + " = " + name});
    for (const auto& step : curves.steps[side]) {
      curve.steps.push_back({step.time, step.survival, step.low, step.high, step.at_risk, step.censored > 0});
    }
  }
  return svg(figure);
}

void report_on(const Survival& result, const Args& args, cli::Context& context) {
  const std::vector<SurvivalRow> top = leading(result.rows, 15);
  if (!top.empty()) {
    context.finding(fmt::format("{}: {}, from {} events in {} patients.", args.title(top[0]),
                                ratio_text(top[0]), top[0].events, top[0].n));
  }
  std::size_t number = 0;
  for (const SurvivalCurves& curves : result.curves) {
    context.figure(
        fmt::format("kaplan_meier_{}", ++number),
        fmt::format("Survival by {}, with 95% bands. Ticks mark censoring.", args.title(curves.row)),
        [&] { return draw_curves(curves, result.time_label); });
  }
  context.figure("forest", "Hazard ratios of the leading features, with 95% intervals.", [&] {
    return svg(report::Forest{"Hazard ratio", true, cli::each(top, [&](const SurvivalRow& row) {
                                return report::Forest::Row{args.title(row), row.hr, row.ci_low, row.ci_high};
                              })});
  });
  summarise(context, result.rows);
}

void run_survival(const Args& args, cli::Context& context) {
  const Sheet clinical = io::read_sheet(context.input("--survival"), context.monitor());
  const auto covariates = context.read_sheet_if_given("--covariates");
  Table<double> table = args.matrix.read(context, clinical.samples);
  if (context.has("--gene-sets")) {
    table = score_sets(table, io::read_gene_sets(context.input("--gene-sets"), context.monitor()),
                       context.monitor());
  }
  const Survival result = survival(table, clinical, covariates.get(), args.options,
                                   context.scheduler().threads(), context.monitor());

  report_on(result, args, context);
  context.keep("kaplan_meier.tsv", [&](io::TsvWriter& out) {
    out.row("feature", "group", "side", "time", "at_risk", "events", "censored", "survival", "ci_low",
            "ci_high");
    for (const auto& [row, names, steps] : result.curves) {
      for (std::size_t side = 0; side < 2; ++side) {
        for (const auto& step : steps[side]) {
          out.row(row.feature, row.group, names[side], step.time, step.at_risk, step.events, step.censored,
                  step.survival, step.low, step.high);
        }
      }
    }
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("feature", "n", "events", "hr", "ci_low", "ci_high", "p", "q", "group", "n_high", "cox_p",
            "note");
    for (const SurvivalRow& row : result.rows) {
      out.row(row.feature, row.n, row.events, row.hr, row.ci_low, row.ci_high, row.p, row.q, row.group,
              row.n_high, row.cox_p, row.note.empty() ? "NA" : row.note);
    }
  });
}

}  // namespace

void add_survival(cli::Tool& tool) {
  cli::Command& command = tool.command("survival", "Test each feature or gene set against survival");
  auto& args = command.args<Args>();
  SurvivalOptions& options = args.options;
  args.matrix.add_to(command, "A numeric or 0/1 matrix, or a MAF");
  command.input("--survival", "A clinical table").required();
  command.option("--time", options.time, "COL", "Its column of times; by default, overall survival's");
  command.option("--event", options.event, "COL", "Its column of events");
  command.option("--by", options.by, "COL", "Analyse each group of this column apart, such as each cancer");
  command.input("--covariates", "A table whose columns all enter the Cox model");
  command.input("--gene-sets", "Test these sets in place of their genes");
  command.option("--predictor", options.predictor,
                 cli::Choices<Predictor>{{"split", Predictor::split}, {"continuous", Predictor::continuous}},
                 "Above the median against the rest, or the value itself");
  command.option("--min-group", options.min_group, cli::at_least(0),
                 "No q for a feature with fewer on one side");
  command.toggle("--all-samples", options.all_samples, "Keep TCGA's normals, and every tumour of a patient");
  command.option("--curves", options.curves, cli::between(0, 1000),
                 "Kaplan-Meier curves for the N leading features");
  command.outputs = {"survival.tsv", "kaplan_meier.tsv"};
  command.run = [&](cli::Context& context) { run_survival(args, context); };
}

}  // namespace oncoloom::cohort
