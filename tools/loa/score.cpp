#include "oncoloom/loa/score.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "inputs.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::loa {
namespace {

struct Args {
  Trait trait;
  std::vector<Approach> approaches = Options().approaches;
  double max_q = significance;
  Matching matching = Matching::position;
};

void write_replication(const Model& model, const Scores& scores, bool tested, io::TsvWriter& out) {
  out.row("approach", "gene", "module", "size", "found", "discovery_q", "discovery_odds_ratio", "active",
          "active_cases", "active_controls", "p", "q", "odds_ratio", "ci_low", "ci_high");
  for (std::size_t m = 0; m < model.modules.size(); ++m) {
    const Model::Saved& module = model.modules[m];
    const Replication& row = scores.modules[m];
    const auto count = [&](Index value, bool known) { return row.scored && known ? value : not_available; };
    out.row(name_of(module.approach), model.genes[module.gene], module.number, module.size, row.found,
            module.q, module.odds_ratio, count(row.test.active_cases + row.test.active_controls, true),
            count(row.test.active_cases, tested), count(row.test.active_controls, tested), row.test.p, row.q,
            row.odds_ratio.estimate, row.odds_ratio.low, row.odds_ratio.high);
  }
}

void write_activation(const Names& modules, const Scores& scores, const Names& ids, io::TsvWriter& out) {
  const Indices& samples = scores.participants.columns;
  const bool all_scored = std::ranges::all_of(scores.modules, &Replication::scored);
  out.header({.features = modules}, "sample");
  out.rows(samples.size(), [&](io::TsvWriter& row, std::size_t i) {
    row.cell(ids[samples[i]]);
    if (all_scored) row.bits(scores.active.row(i), modules.size());
    for (std::size_t m = 0; !all_scored && m < modules.size(); ++m) {
      row.cell(!scores.modules[m].scored ? "NA" : scores.active(i, m) ? "1" : "0");
    }
    row.end_row();
  });
}

void report_tests(const Model& model, const Scores& scores, const Names& names, cli::Context& context) {
  const auto replicated =
      std::ranges::count_if(scores.modules, [](const auto& row) { return row.q < significance; });
  context.finding(
      fmt::format("{} of them replicate, with q < 0.05{}.", replicated,
                  scores.participants.stratum_names.size() == 1
                      ? ". The tests are not stratified, so ancestry alone could explain that"
                      : fmt::format(" within {} strata", scores.participants.stratum_names.size())));
  context.figure("replication",
                 "Odds ratios in this cohort, with 95% intervals, of the leading discoveries: modules before "
                 "single variants.",
                 [&] {
                   report::Forest forest{"Odds ratio", true};
                   const auto strength = [](const Model::Saved& module) {
                     return -module.q - (module.size == 1 ? 1 : 0);
                   };
                   for (const Index m : largest(cli::each(model.modules, strength), 15)) {
                     const stats::OddsRatio& ratio = scores.modules[m].odds_ratio;
                     forest.rows.push_back({names[m], ratio.estimate, ratio.low, ratio.high});
                   }
                   return svg(forest);
                 });
  context.figure("odds_ratios", "Each module's odds ratio, here and where it was discovered.", [&] {
    report::Scatter plot{"Held-out log2 odds ratio at discovery", "log2 odds ratio here", {}, true};
    for (const std::string_view approach : approach_names) {
      report::Series series{std::string(approach)};
      for (std::size_t m = 0; m < model.modules.size(); ++m) {
        if (name_of(model.modules[m].approach) != approach) continue;
        series.x.push_back(std::log2(model.modules[m].odds_ratio));
        series.y.push_back(std::log2(scores.modules[m].odds_ratio.estimate));
      }
      if (!series.x.empty()) plot.series.push_back(std::move(series));
    }
    return svg(plot);
  });
}

void report_activity(const Scores& scores, const Names& names, cli::Context& context) {
  const std::size_t samples = scores.participants.columns.size();
  report::Histogram shares{"Active samples (%)", "Modules"};
  Names unscored;
  for (std::size_t m = 0; m < names.size(); ++m) {
    const Replication& row = scores.modules[m];
    if (row.scored) {
      shares.values.push_back(100.0 * (row.test.active_cases + row.test.active_controls) /
                              static_cast<double>(samples));
    } else {
      unscored.push_back(names[m]);
    }
  }
  context.monitor().dropped("modules with too few of their variants, which are NA", unscored);
  context.finding(fmt::format("{} of {} modules could be applied to these {} samples.", shares.values.size(),
                              names.size(), samples));
  context.figure("activation", "The share of the samples in which a module is active.",
                 [&] { return svg(shares); });
}

}  // namespace

void add_score(cli::Tool& tool) {
  cli::Command& command = tool.command("score", "Apply saved modules to another cohort, and test them there");
  auto& args = command.args<Args>();
  command.input("--model", "The directory of a modules run, or its model.safetensors").required();
  add_cohort_flags(command, args.trait, false);
  add_approaches_flag(command, args.approaches, "Only the modules of these");
  command.option("--max-q", args.max_q, cli::between(0, 1),
                 "Only modules with this held-out q; 1 takes all that were accepted");
  command.option("--match", args.matching,
                 cli::Choices<Matching>{{"position", Matching::position}, {"id", Matching::id}},
                 "How variants are found; id works across genome builds");
  command.paper_preset = [&] { args = {.trait = Options::paper().trait, .max_q = 1}; };
  command.outputs = {"replication.tsv", "activation.tsv"};

  command.run = [&](cli::Context& context) {
    Model model(context.read_model());
    const std::size_t saved = model.modules.size();
    model.keep(args.approaches, args.max_q);
    context.monitor().log(model.modules.empty() ? Monitor::Level::warning : Monitor::Level::note,
                          fmt::format("{} of the model's {} accepted modules pass --max-q and --approaches",
                                      model.modules.size(), saved));
    Inputs inputs(command, context, args.trait);
    const Cohort cohort =
        inputs.open(args.matching == Matching::id ? std::vector<io::Span>() : model.spans());
    const Scores scores =
        score(model, cohort, args.trait, args.matching, context.keeps(), context.scheduler());
    const Names names = cli::each(model.modules, [&](const Model::Saved& module) {
      return module_name(model.genes[module.gene], module);
    });
    const bool tested = cohort.phenotypes != nullptr;
    report_activity(scores, names, context);
    if (tested) report_tests(model, scores, names, context);
    context.keep("activation.tsv",
                 [&](io::TsvWriter& out) { write_activation(names, scores, cohort.genotypes.samples, out); });
    context.write_main([&](io::TsvWriter& out) { write_replication(model, scores, tested, out); });
  };
}

}  // namespace oncoloom::loa
