#include "oncoloom/cohort/survival.hpp"

#include <map>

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
  if (std::isnan(row.ci_low)) return fmt::format("no finite HR, {}", spell_p(row.p));
  return fmt::format("HR {:.2f} ({:.2f}–{:.2f}), {}", row.hr, row.ci_low, row.ci_high, spell_p(row.p));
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

void draw_forest(cli::Context& context, const std::string& name, const std::string& what,
                 const std::vector<SurvivalRow>& rows, const Args& args) {
  const bool published = args.options.ratio == Ratio::low_over_high;
  context.figure(
      name,
      fmt::format("Hazard ratios of {}, with 95% intervals. Stars mark {} at or below 0.05, 0.01, 0.001 "
                  "and 0.0001.",
                  what, published ? "p" : "q"),
      [&] {
        report::Forest forest{published ? "Hazard ratio, low over high" : "Hazard ratio", true};
        for (const SurvivalRow& row : rows) {
          std::string title = args.title(row);
          for (const double level : {0.05, 0.01, 0.001, 0.0001}) {
            if ((published ? row.p : row.q) <= level) title += level == 0.05 ? " *" : "*";
          }
          forest.rows.push_back({title, row.hr, row.ci_low, row.ci_high});
        }
        return svg(forest);
      });
}

/// A figure for each of the first groups that have a feature with p <= 0.05.
void draw_group_forests(cli::Context& context, const std::vector<SurvivalRow>& rows, const Args& args) {
  constexpr std::size_t most = 40;  // groups, and features in each
  std::map<std::string, std::vector<SurvivalRow>> groups;
  for (const SurvivalRow& row : rows) {
    if (row.p <= 0.05 && !std::isnan(row.q) && groups[row.group].size() < most)
      groups[row.group].push_back(row);
  }
  std::size_t number = 0;
  for (const auto& [group, own] : groups) {
    if (++number > most) return;
    draw_forest(context, fmt::format("forest_{}", number),
                fmt::format("the features with p ≤ 0.05 in {}", group), own, args);
  }
}

GroupTests tests_of(const Survival& result) {
  return cli::each(result.rows,
                   [](const SurvivalRow& row) { return GroupTest{row.group, row.feature, row.p, row.q}; });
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
  draw_forest(context, "forest", "the leading features", top, args);
  if (!args.options.by.empty()) draw_group_forests(context, result.rows, args);
  summarise(context, result.rows);
}

void run_survival(const Args& args, cli::Context& context) {
  const Sheet clinical = io::read_sheet(context.input("--survival"), context.monitor());
  const auto covariates = context.read_sheet_if_given("--covariates");
  FeatureTable unlisted;
  FeatureTable table = args.matrix.read(context, clinical.samples, &unlisted);
  if (context.has("--gene-sets")) {
    table = score_sets(table, io::read_gene_sets(context.input("--gene-sets"), context.monitor()),
                       context.monitor());
  }
  context.begin();
  SurvivalOptions options = args.options;
  if (!context.keeps()) options.curves = 0;
  const Survival result = survival(table, clinical, covariates.get(), options, context.monitor());

  if (context.has("--feature-list") && !context.has("--gene-sets")) {
    keep_rates(
        context, "survival.tsv", [&](Monitor& /*monitor*/) { return tests_of(result); },
        [&](Monitor& monitor) {
          return tests_of(survival(unlisted, clinical, covariates.get(), args.options, monitor));
        });
  }
  if (context.keeps()) report_on(result, args, context);
  context.keep("kaplan_meier.tsv", [&](io::TsvWriter& out) {
    out.row("feature", "group", "side", "time", "at_risk", "events", "censored", "survival", "ci_low",
            "ci_high");
    for (const SurvivalCurves& curves : result.curves) {
      for (std::size_t side = 0; side < 2; ++side) {
        write_rows(out, curves.steps[side], [&](io::TsvWriter& own, const stats::KaplanMeierStep& step) {
          own.row(curves.row.feature, curves.row.group, curves.names[side], step.time, step.at_risk,
                  step.events, step.censored, step.survival, step.low, step.high);
        });
      }
    }
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("feature", "n", "events", "hr", "ci_low", "ci_high", "p", "q", "group", "n_high", "cox_p",
            "note");
    write_rows(out, result.rows, [](io::TsvWriter& own, const SurvivalRow& row) {
      own.row(row.feature, row.n, row.events, row.hr, row.ci_low, row.ci_high, row.p, row.q, row.group,
              row.n_high, row.cox_p, row.note.empty() ? "NA" : row.note);
    });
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
  command.option("--ratio", options.ratio,
                 cli::Choices<Ratio>{{"cox", Ratio::cox}, {"low-over-high", Ratio::low_over_high}},
                 "Cox's, of high over low; or observed over expected events, the other way up");
  command.option("--max-zeros", options.max_zeros, cli::between(0, 1),
                 "No test where a larger share of a feature's values are zero");
  command.paper_preset = [&] {
    options.ratio = Ratio::low_over_high;
    options.max_zeros = 0.5;
  };
  command.outputs = {"survival.tsv", "kaplan_meier.tsv", "rates.tsv"};
  command.run = [&](cli::Context& context) { run_survival(args, context); };
}

}  // namespace oncoloom::cohort
