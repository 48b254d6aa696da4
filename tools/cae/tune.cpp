#include "oncoloom/cae/tune.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::cae {
namespace {

constexpr std::size_t default_runs = 2;

struct Args : Shared {
  Grid grid{{100, 200, 300}, {}, {0.001, 0.002, 0.005}};
};

template <class Field>
void draw_effect(cli::Context& context, const std::vector<Trial>& trials, const std::string& flag,
                 Field field) {
  std::map<double, std::vector<double>> errors;
  for (const Trial& trial : trials)
    errors[static_cast<double>(trial.*field)].push_back(trial.validation.held_out_mse);
  if (errors.size() < 2) return;
  context.figure(flag, fmt::format("The settings' validation errors, by --{}.", flag), [&] {
    report::Boxes boxes{"Mean squared error"};
    for (const auto& [value, own] : errors) {
      boxes.names.push_back(cli::spell(value));
      boxes.values.push_back(own);
    }
    return svg(boxes);
  });
}

void run_tune(const Args& args, cli::Context& context) {
  if (args.grid.hidden.empty() || args.grid.lr.empty())
    throw UsageError("--hidden and --lr each need a number");
  const Tuning tuning =
      tune(args.read_cohort(context), args.grid, args.holdout, args.options, context.scheduler());
  const Trial& best = tuning.trials.front();
  const std::string flags = fmt::format("--hidden {} --epochs {} --lr {}", best.hidden, best.epochs, best.lr);
  context.monitor().note("the best setting is " + flags);
  context.finding(fmt::format("The best of {} settings is {}, with a validation error of {:.4g}.",
                              tuning.trials.size(), flags, best.validation.held_out_mse));
  if (!std::isnan(tuning.test.held_out_mse)) {
    context.finding(fmt::format("On samples that took no part in that choice, its error is {:.4g}.",
                                tuning.test.held_out_mse));
  }
  draw_effect(context, tuning.trials, "hidden", &Trial::hidden);
  draw_effect(context, tuning.trials, "epochs", &Trial::epochs);
  draw_effect(context, tuning.trials, "lr", &Trial::lr);
  context.write_main([&](io::TsvWriter& out) {
    out.row("rank", "hidden", "epochs", "lr", "validation_mse", "validation_sd", "validation_accuracy",
            "decoder_mse", "mean_max", "distinct", "test_mse", "test_accuracy");
    std::size_t rank = 0;
    for (const Trial& trial : tuning.trials) {
      const Score test = rank++ == 0 ? tuning.test : Score();
      out.row(rank, trial.hidden, trial.epochs, trial.lr, trial.validation.held_out_mse, trial.validation_sd,
              trial.validation.accuracy, trial.decoder_mse, trial.mean_max, trial.distinct, test.held_out_mse,
              test.accuracy);
    }
  });
}

}  // namespace

void add_tune(cli::Tool& tool) {
  cli::Command& command = tool.command("tune", "Choose the decoder's width, the epochs and the rate");
  auto& args = command.args<Args>();
  args.options.runs = default_runs;
  args.add_cohort(command, "A class for each sample, to give each setting's accuracy too");
  args.add_k(command);
  add_numbers(command, "--hidden", args.grid.hidden, cli::between(1, 10000), "Widths of the decoder")
      .may_change();
  add_numbers(command, "--epochs", args.grid.epochs, cli::at_least(1),
              "Passes over the data; auto is a half, once and twice the usual")
      .may_change();
  add_numbers(command, "--lr", args.grid.lr, cli::positive, "Adam's rates").may_change();
  command.option("--runs", args.options.runs, cli::between(1, 1000), "Autoencoders for each setting")
      .may_change();
  args.add_network(command);
  args.add_holdout(command);
  command.paper_preset = [&] {
    args.use_paper();
    args.options.runs = 1;
  };
  command.outputs = {"settings.tsv"};
  command.run = [&](cli::Context& context) { run_tune(args, context); };
}

}  // namespace oncoloom::cae
