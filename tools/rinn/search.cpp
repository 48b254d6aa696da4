#include "oncoloom/rinn/search.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::rinn {
namespace {

constexpr std::array<const char*, 4> stage_names{"complete", "one_fold", "brief", "diverged"};

using Parse = std::function<double(const std::string&)>;

/// A flag that takes "A,B,C" or, for numbers, "LOW:HIGH". `word_of` spells values that are not numbers.
void add_axis(cli::Command& command, const std::string& name, Axis& axis, const std::string& help,
              const Parse& parse, const std::function<std::string(double)>& word_of = {}) {
  const bool is_numeric = !word_of;
  const auto set = [&axis, parse, is_numeric](std::string text) {
    if (text == "auto" && axis.values.empty()) return;
    axis = {.is_range = is_numeric && text.contains(':')};
    if (axis.is_range && (std::ranges::count(text, ':') > 1 || text.contains(','))) {
      throw UsageError(fmt::format("expected A,B,C or LOW:HIGH, found \"{}\"", text));
    }
    if (axis.is_range) std::ranges::replace(text, ':', ',');
    for (const std::string& word : cli::split_list(text)) axis.values.push_back(parse(word));
    if (axis.is_range && (axis.values.size() < 2 || std::ranges::min(axis.values) <= 0)) {
      throw UsageError("a range needs two different ends above zero");
    }
  };
  const auto get = [&axis, word_of] {
    Names words;
    for (const double value : axis.values) words.push_back(word_of ? word_of(value) : cli::spell(value));
    return words.empty() ? "auto" : cli::joined(words, axis.is_range ? ":" : ",");
  };
  command.flags.push_back(
      {.name = name, .help = help, .type = "LIST", .set = set, .get = get, .is_list = true});
}

template <class Enum>
std::string word_for(Enum value, const cli::Choices<Enum>& choices) {
  return cli::bind(value, choices).get();
}

template <class Enum>
void add_choices(cli::Command& command, const std::string& name, Axis& axis, const std::string& help,
                 const cli::Choices<Enum>& choices) {
  add_axis(
      command, name, axis, help,
      [choices](const std::string& word) {
        Enum value{};
        cli::bind(value, choices).set(word);
        return static_cast<double>(value);
      },
      [choices](double value) { return word_for(static_cast<Enum>(static_cast<int>(value)), choices); });
}

void add_space(cli::Command& command, Space& space) {
  const auto count = [](cli::Range range) -> Parse {
    return [range](const std::string& word) { return static_cast<double>(cli::parse_count(word, range)); };
  };
  const auto real = [](cli::Range range) -> Parse {
    return [range](const std::string& word) { return cli::parse_real(word, range); };
  };
  add_choices(command, "--arch", space.arch, "rinn, dnn or both", arch_choices());
  add_choices(command, "--activation", space.activation, "Of softplus, relu and sigmoid",
              activation_choices());
  add_axis(command, "--layers", space.layers, "Hidden layers; auto is 2 to 8, or 1 to 4 for a DNN",
           count(layers_range));
  add_axis(command, "--hidden", space.hidden, "Units in each", count(hidden_range));
  add_axis(command, "--epochs", space.epochs, "Passes over the data", count(cli::at_least(1)));
  add_axis(command, "--batch", space.batch, "Samples in a step", count(cli::at_least(1)));
  add_axis(command, "--lr", space.lr, "Adam's rate", real(cli::positive));
  add_axis(command, "--l1", space.l1, "Penalty on the sum of |w|; auto is around train's",
           real(cli::not_negative));
}

void write_trials(const std::vector<Trial>& trials, io::TsvWriter& out) {
  out.row("rank", "distance", "cel", "auroc", "aupr", "sum_abs_w", "arch", "activation", "layers", "hidden",
          "epochs", "batch", "lr", "l1", "pareto", "stage", "trial");
  std::size_t rank = 0;
  for (const Trial& trial : trials) {
    const Score& score = trial.score;
    const Setting& setting = trial.setting;
    out.row(++rank, trial.distance, score.cel, score.auroc, score.aupr, score.sum_abs_w,
            word_for(setting.arch, arch_choices()), word_for(setting.activation, activation_choices()),
            setting.depth(), setting.hidden, setting.epochs, setting.batch, setting.lr,
            setting.l1.value_or(not_available), trial.on_front,
            stage_names[static_cast<std::size_t>(trial.reached)], trial.number);
  }
}

std::string draw_trials(const std::vector<Trial>& trials, const std::string& label,
                        double (*x_of)(const Trial&)) {
  report::Scatter scatter{
      label, "Held-out cross-entropy", {{"Pareto front"}, {"complete"}, {"one fold"}, {"brief"}}};
  for (const Trial& trial : trials) {
    if (trial.reached == Reached::diverged) continue;
    report::Series& series = scatter.series[trial.on_front ? 0 : 1 + static_cast<std::size_t>(trial.reached)];
    series.x.push_back(x_of(trial));
    series.y.push_back(trial.score.cel);
  }
  std::erase_if(scatter.series, [](const report::Series& series) { return series.x.empty(); });
  return svg(scatter);
}

void report_on(const SearchResult& result, const SearchOptions& options, cli::Context& context) {
  double trained = 0;
  double whole = 0;
  for (const Trial& trial : result.trials) {
    trained += trial.epochs_trained;
    whole += static_cast<double>(trial.setting.epochs * options.folds);
  }
  const Score& best = result.trials.front().score;
  context.finding(
      fmt::format("The first of {} settings has cross-entropy {:.4f} and AUROC {:.3f}, beside {:.4f} and "
                  "{:.3f} from {} alone. "
                  "These folds chose it, so its scores lean high; evaluate scores it on others.",
                  result.trials.size(), best.cel, best.auroc, result.baseline.cel, result.baseline.auroc,
                  result.baseline.name));
  context.finding(
      fmt::format("{} settings were trained on all {} folds, in {:.0f}% of the epochs that all would take, "
                  "and the first {} "
                  "again on every sample.",
                  std::ranges::count(result.trials, Reached::complete, &Trial::reached), options.folds,
                  100 * trained / whole, result.models.size()));
  context.figure("front",
                 "Each setting's error against the size of its weights. Lower left is better. Those not "
                 "complete were scored on the first fold alone.",
                 [&] {
                   return draw_trials(result.trials, "log10 of the sum of |w|", [](const Trial& trial) {
                     return std::log10(1 + trial.score.sum_abs_w);
                   });
                 });
  context.figure(
      "penalty", "The error against the penalty. A lowest point at an end calls for a wider --l1.", [&] {
        return draw_trials(result.trials, "log10 of --l1",
                           [](const Trial& trial) { return std::log10(trial.setting.l1.value_or(0)); });
      });
}

}  // namespace

void add_search(cli::Tool& tool) {
  cli::Command& command =
      tool.command("search", "Cross-validate many settings, and refit the best. A LIST is A,B,C or LOW:HIGH");
  auto& options = command.args<SearchOptions>();
  add_inputs(command);
  command
      .option("--trials", options.trials, cli::between(1, 1e6),
              "Settings to try; auto is 64, or the whole grid")
      .may_change();
  command.toggle("--grid", options.grid, "Try every combination of the lists given");
  add_space(command, options.space);
  add_start_and_end(command, options.base);
  command.option("--folds", options.folds, cli::between(1, all_folds),
                 "Folds of ten to score each setting on");
  command.option("--bracket", options.bracket, cli::between(1, 1024),
                 "Settings that compete to be trained to the end; 1 trains all");
  command.option("--refit", options.refit, cli::between(0, 99),
                 "With --dir: train the best N on all samples");
  command.paper_preset = [&] { options = SearchOptions::paper(); };
  command.outputs = {"settings.tsv", roles_file, cli::model_file, "models"};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    const Inputs inputs = read_inputs(context);
    if (!context.keeps()) options.refit = 0;
    SearchResult result = search(inputs, options, context.scheduler());
    report_on(result, options, context);
    keep_models(context, std::move(result.models));
    keep_roles(context, result.samples, Names(result.samples.size(), "train"));
    context.write_main([&](io::TsvWriter& out) { write_trials(result.trials, out); });
  };
}

}  // namespace oncoloom::rinn
