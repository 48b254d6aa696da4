#include "oncoloom/cae/select.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cae/systems.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cae {
namespace {

using Stages = std::vector<Selection::Stage>;

void keep_stages(const Stages& stages, const Cohort& cohort, cli::Context& context) {
  const Score& panel = stages[0].score;
  const std::string summary = fmt::format(
      "rebuild the {} samples with a mean squared error of {:.4g}, beside {:.4g} from greedy selection",
      std::isnan(panel.held_out_mse) ? "training" : "held-out", error_of(panel), error_of(stages[1].score));
  context.monitor().note("the panel's features " + summary);
  context.finding(fmt::format("The {} features {}.", panel.k, summary));
  Names steps;
  std::vector<Names> panels;
  for (const auto& [features, score] : stages) {
    if (score.selector == "variance" || score.selector == "single-run") continue;
    steps.push_back(score.selector);
    panels.push_back(pick(cohort.features, features));
    if (score.selector != "votes") continue;
    context.finding(
        fmt::format("Before refinement, the networks' votes gave an error of {:.4g}; {} of their "
                    "features are still in the panel.",
                    error_of(score), count_shared(features, stages[0].panel)));
  }
  context.keep("stages.tsv", [&](io::TsvWriter& out) {
    out.cell("rank");
    for (const auto& stage : stages) out.cell(stage.score.selector);
    out.end_row();
    for (std::size_t i = 0; i < panel.k; ++i) {
      out.cell(i + 1);
      for (const auto& stage : stages) out.cell(cohort.features[stage.panel[i]]);
      out.end_row();
    }
  });
  draw_scores(context, cli::each(stages, &Selection::Stage::score));
  context.figure("stages",
                 "The features that the panel shares with greedy selection and with the steps before it.",
                 [&] { return svg(report::Overlap{"Features", steps, panels}); });
}

void keep_runs(const std::vector<Run>& runs, const Cohort& cohort, cli::Context& context) {
  context.finding(fmt::format("The selector converged in {} of {} runs.",
                              std::ranges::count_if(runs, &Run::converged), runs.size()));
  context.keep("runs.tsv", [&](io::TsvWriter& out) {
    out.row("run", "distinct", "mean_max", "loss", "panel", "converged", "epochs", "chosen");
    std::size_t number = 0;
    for (const Run& run : runs) {
      const Checkpoint& last = run.history.back();
      out.row(++number, run.chosen.size(), last.mean_max, last.loss,
              cli::joined(pick(cohort.features, run.panel), ","), run.converged() ? 1 : 0, last.epoch,
              cli::joined(pick(cohort.features, run.chosen), ","));
    }
  });
  if (runs.size() < 2) return;
  context.figure("overlap", "How the choices of the first networks overlap.", [&] {
    const auto panels =
        cli::each(cli::first(runs, 3), [&](const Run& run) { return pick(cohort.features, run.chosen); });
    return svg(report::Overlap{"Features", numbered_names("run ", panels.size()), panels});
  });
}

void keep_history(const std::vector<Run>& runs, cli::Context& context) {
  context.keep("history.tsv", [&](io::TsvWriter& out) {
    out.row("run", "epoch", "temperature", "mean_max", "loss", "validation");
    for (std::size_t i = 0; i < runs.size(); ++i) {
      for (const Checkpoint& point : runs[i].history) {
        out.row(i + 1, point.epoch, point.temperature, point.mean_max, point.loss, point.validation);
      }
    }
  });
  const std::vector<Checkpoint>& history = runs[0].history;
  context.figure("characteristic",
                 "The first run. Temperature and both losses are shares of the highest in "
                 "training. Validation uses the nodes' choices alone, and is left out above 2.",
                 [&] {
                   const double highest = std::ranges::max(cli::each(history, &Checkpoint::loss));
                   report::Lines lines{"Epoch", "Share"};
                   const auto add = [&](const char* name, double Checkpoint::* field, double unit) {
                     report::Series series{name};
                     for (const Checkpoint& point : history) {
                       if (!(point.*field <= 2 * unit)) continue;
                       series.x.push_back(point.epoch);
                       series.y.push_back(point.*field / unit);
                     }
                     if (!series.x.empty()) lines.series.push_back(std::move(series));
                   };
                   add("temperature", &Checkpoint::temperature, history[0].temperature);
                   add("mean-max", &Checkpoint::mean_max, 1);
                   add("training", &Checkpoint::loss, highest);
                   add("validation", &Checkpoint::validation, highest);
                   return svg(lines);
                 });
}

void keep_systems(const std::vector<Run>& runs, const Options& options, const Names& features,
                  cli::Context& context) {
  const std::vector<TopList> lists = top_lists(runs, options, features.size());
  context.keep("systems.tsv", [&](io::TsvWriter& out) {
    out.row("runs", "distinct", "top", "min_frequency", "max_frequency", "features");
    for (const TopList& list : lists) {
      out.row(list.runs, list.distinct, list.top, list.counts.back(), list.counts.front(),
              cli::joined(pick(features, list.features), ","));
    }
  });
  const std::vector<Union> unions = unions_of(lists, runs, features.size());
  const auto write = [&](io::TsvWriter& out, std::span<const Union> some) {
    out.row("top", "feature", "systems", "rank", "votes");
    for (const Union& one : some) {
      for (std::size_t i = 0; i < one.features.size(); ++i)
        out.row(one.top, features[one.features[i]], one.systems[i], i + 1, one.votes[i]);
    }
  };
  const Union& of_k = *std::ranges::find(unions, options.k, &Union::top);
  context.keep("unions.tsv", [&](io::TsvWriter& out) { write(out, unions); });
  context.keep("union.tsv", [&](io::TsvWriter& out) { write(out, {&of_k, 1}); });
  if (lists.front().runs == lists.back().runs) return;
  context.finding(fmt::format("The top {} lists of the run systems have {} features in all.", options.k,
                              of_k.features.size()));
  context.show("systems.tsv", "The run systems");
}

void keep_stability(const std::vector<Run>& runs, const Options& options, cli::Context& context) {
  const std::vector<Stability> curve = stability_curve(runs, options);
  context.keep("stability.tsv", [&](io::TsvWriter& out) {
    out.row("runs", "votes_with_all", "votes_replicated", "refined_replicated");
    for (const Stability& point : curve) {
      out.row(point.runs, point.votes_with_all, point.votes_replicated, point.refined_replicated);
    }
  });
  if (runs.size() < 2) return;
  context.figure(
      "stability",
      "How much of the panel from so many runs is found again by as many other runs, and how much "
      "of their votes' is in that of all the runs.",
      [&] {
        const auto x =
            cli::each(curve, [](const Stability& point) { return static_cast<double>(point.runs); });
        report::Lines lines{"Runs",
                            "Share of the panel",
                            {{"votes, again", x, cli::each(curve, &Stability::votes_replicated)},
                             {"votes, in all", x, cli::each(curve, &Stability::votes_with_all)}}};
        if (options.refine > 0) {
          lines.series.push_back({"refined, again", x, cli::each(curve, &Stability::refined_replicated)});
        }
        return svg(lines);
      });
}

void run_select(const Shared& args, cli::Context& context) {
  Cohort cohort = args.read_cohort(context);
  const Selection selection(cohort, args.holdout, args.options, context.scheduler());
  const std::vector<Run>& runs = selection.runs();
  if (context.keeps()) {  // the baselines can cost as much as a run
    const Stages stages = selection.stages();
    context.keep("scores.tsv", [&](io::TsvWriter& out) {
      out.row("selector", "training_mse", "held_out_mse", "held_out_accuracy", "shared_with_panel");
      for (const auto& [features, score] : stages) {
        out.row(score.selector, score.training_mse, score.held_out_mse, score.accuracy,
                count_shared(features, selection.panel()));
      }
    });
    context.show("scores.tsv", "The panel beside its baselines, and the steps that led to it");
    context.show("panel.tsv", "The panel");
    context.show("stages.tsv", "The features at each step");
    context.keep_model(selection.model());
    context.keep("held_out.tsv", [&](io::TsvWriter& out) {
      out.row("sample");
      for (const Index row : selection.split().held) out.row(cohort.data.samples[row]);
    });
    keep_stages(stages, cohort, context);
    keep_runs(runs, cohort, context);
    keep_history(runs, context);
    keep_systems(runs, args.options, cohort.features, context);
    keep_stability(runs, args.options, context);
  }
  const Indices in_panels = frequencies(runs, &Run::panel, cohort.features.size());
  const Indices votes = frequencies(runs, &Run::chosen, cohort.features.size());
  context.write_main([&](io::TsvWriter& out) {
    out.row("rank", "feature", "frequency", "votes");
    std::size_t rank = 0;
    for (const Index j : selection.panel()) out.row(++rank, cohort.features[j], in_panels[j], votes[j]);
  });
}

}  // namespace

void add_select(cli::Tool& tool) {
  cli::Command& command = tool.command("select", "Select the features that rebuild the rest");
  auto& args = command.args<Shared>();
  args.add_cohort(command, "A class for each sample, to score the panel by; they never steer the selection");
  args.add_k(command);
  args.add_selection(command);
  args.add_holdout(command);
  command.outputs = {"panel.tsv",     "scores.tsv",   "stages.tsv",   "runs.tsv",
                     "history.tsv",   "systems.tsv",  "unions.tsv",   "union.tsv",
                     "stability.tsv", "held_out.tsv", cli::model_file};
  command.run = [&](cli::Context& context) { run_select(args, context); };
}

}  // namespace oncoloom::cae
