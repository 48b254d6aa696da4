#include "oncoloom/cli/tool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "cli/console.hpp"
#include "cli/invocation.hpp"
#include "cli/signals.hpp"
#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/io/safetensors.hpp"
#include "oncoloom/run/estimate.hpp"

namespace oncoloom::cli {
namespace {

constexpr int failure = 1;
constexpr int misuse = 2;

void print(const run::Estimate& estimate, std::size_t threads) {
  const auto rounded = [](double seconds) { return std::ceil(10 * seconds) / 10; };
  io::write_tsv("-", [&](io::TsvWriter& out) {
    out.row("task", "units", "to_do", "tried", "core_seconds", "longest_seconds", "threads", "seconds",
            "memory_mb");
    out.row(estimate.task, estimate.units, estimate.to_do, estimate.tried, rounded(estimate.core_seconds),
            rounded(estimate.longest_seconds), threads, rounded(estimate.seconds),
            std::ceil(estimate.megabytes));
  });
}

void execute(const Command& command, const Invocation& invocation, Console& console) {
  watch_signals();
  const Threads threads(static_cast<int>(invocation.threads));
  if (invocation.quiet) console.set_threshold(Monitor::Level::warning);
  if (invocation.verbose) console.set_threshold(Monitor::Level::detail);
  console.detail(fmt::format("{} threads, {} kernels", invocation.threads, compute::vector_target()));
  for (const auto& [flag, value] : invocation.options) console.detail(fmt::format("{} {}", flag, value));
  try {
    Context context(command, invocation, console);
    command.run(context);
  } catch (const run::Estimate& estimate) {
    print(estimate, invocation.threads);
  } catch (const run::ShardFinished&) {
    console.detail("this call writes no tables");
  }
  console.note(fmt::format("{} finished in {} with {:.0f} MB at most (version {}, seed {})", command.name,
                           spell_duration(console.seconds()), run::peak_megabytes(), io::version(),
                           invocation.seed));
}

}  // namespace

Flag& Command::input(std::string flag, std::string help) {
  const auto path = std::make_shared<std::string>();
  Flag& added = option(std::move(flag), *path, "FILE", std::move(help));
  added.get = [path] { return *path; };  // which also keeps the variable alive
  added.is_input = true;
  return added;
}

Flag& Command::inputs(std::string flag, std::string help) {
  Flag& added = input(std::move(flag), std::move(help));
  added.type = "FILE...";
  added.is_list = true;
  return added;
}

void Command::toggle(std::string flag, bool& value, std::string help) {
  option(std::move(flag), value, Choices<bool>{{"false", false}, {"true", true}}, std::move(help)).is_toggle =
      true;
}

Names Command::kept_names() const {
  Names names = outputs;
  if (has_report()) names.insert(names.end(), {"figures", "report.html"});
  return names;
}

void Command::takes_matrices() {
  const Choices<std::optional<io::SamplesIn>> choices{
      {"auto", std::nullopt}, {"rows", io::SamplesIn::rows}, {"columns", io::SamplesIn::columns}};
  option("--samples-in", samples_in, choices, "Which way round the matrices are");
}

Command& Tool::command(std::string name, std::string summary) {
  return commands_.emplace_back(Command{.name = std::move(name), .summary = std::move(summary)});
}

void Tool::print_overview() const {
  fmt::print("{}\n\nUsage: {} COMMAND [OPTIONS]\n\nCommands:\n", summary_, name_);
  for (const Command& command : commands_) fmt::print("  {:14}{}\n", command.name, command.summary);
  fmt::print("\n{} COMMAND --help lists a command's options; --version prints the version.\n", name_);
}

int Tool::main(int argc, const char* const* argv) {
  const Names arguments(argv, argv + argc);
  const std::string word = argc > 1 ? arguments[1] : "";
  const auto command = std::ranges::find(commands_, word, &Command::name);
  Console console(name_);
  const auto report = [&](std::string_view message, std::string_view hint, int status) {
    if (caught_signal() == 0) {
      console.error(message, hint);
      return status;
    }
    console.error(fmt::format("stopped by signal {}", caught_signal()),
                  "with --dir, the work so far is kept and the same command goes on");
    return 128 + caught_signal();
  };
  try {
    if (word == "--help" || word == "-h") {
      print_overview();
    } else if (word == "--version") {
      fmt::print("{} {}\n", name_, io::version());
    } else if (command == commands_.end()) {
      Names known;
      for (const Command& each : commands_) known.push_back(each.name);
      throw UsageError(fmt::format("expected a command ({}), found \"{}\"", joined(known, ", "), word));
    } else if (const auto invocation = parse(name_, *command, arguments)) {
      execute(*command, *invocation, console);
    }
    return 0;
  } catch (const UsageError& error) {
    const std::string see_help =
        fmt::format("see {} {}--help", name_, command == commands_.end() ? "" : word + " ");
    return report(error.what(), error.hint().empty() ? see_help : error.hint(), misuse);
  } catch (const Error& error) {
    return report(error.what(), error.hint(), failure);
  } catch (const std::bad_alloc&) {
    return report("out of memory", "try fewer --threads, or a smaller model", failure);
  } catch (const std::exception& error) {
    return report(error.what(), "", failure);
  }
}

}  // namespace oncoloom::cli
