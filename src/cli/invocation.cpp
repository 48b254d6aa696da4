#include "cli/invocation.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "cli/address_space.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/io/safetensors.hpp"
#include "oncoloom/run/directory.hpp"

namespace oncoloom::cli {
namespace {

constexpr const char* common_group = "Common options";

run::Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw UsageError(fmt::format("expected I/N, found \"{}\"", text));
  const std::size_t count = parse_count(text.substr(slash + 1), at_least(1));
  return {parse_count(text.substr(0, slash), between(1, static_cast<double>(count))), count};
}

std::uint64_t parse_seed(const std::string& text) {
  const char* last = text.data() + text.size();
  std::uint64_t seed = 0;
  if (const auto [end, error] = std::from_chars(text.data(), last, seed);
      error != std::errc() || end != last) {
    throw UsageError(fmt::format("expected a whole number of at least 0, found \"{}\"", text));
  }
  return seed;
}

/// The flags that every command has, bound to `to`.
Command common_flags(const Command& command, Invocation& to, bool& paper) {
  Command common;
  common.option("-o,--output", to.output, "FILE", "Write the main table here; .gz compresses").may_change();
  Flag& dir = common.option("--dir", to.dir, "DIR",
                            "Keep " + joined(command.kept_names(), ", ") + " and run.json here");
  dir.may_change().is_required = command.simulates;
  common.flags.push_back(
      {.name = "--shard",
       .help = command.has_units ? "With --dir: do only share I of N" : "Not for this command",
       .type = "I/N",
       .set = [&](const std::string& text) { to.shard = parse_shard(text); },
       .get = [&] { return to.shard ? fmt::format("{}/{}", to.shard->index, to.shard->count) : ""; },
       .identifies_run = false});
  if (command.has_units) {
    common.toggle("--dry-run", to.dry_run,
                  "Only print how many units there are, and their likely time and memory");
    common.flags.back().may_change();
  }
  common.option("--preset", paper, Choices<bool>{{"default", false}, {"paper", true}},
                command.paper_preset ? "paper: the method as published; flags override it"
                                     : "No effect on this command");
  common.option("--threads", to.threads, between(1, 4096), "Threads to use").may_change();
  common.flags.push_back({.name = "--seed",
                          .help = "Seed of all random choices",
                          .type = "N",
                          .set = [&](const std::string& text) { to.seed = parse_seed(text); },
                          .get = [&] { return std::to_string(to.seed); }});
  return common;
}

/// A flag's value and where CLI11 collects what was typed for it.
struct Binding {
  const Flag* flag;
  CLI::Option* option;
  std::string default_value;

  [[nodiscard]] std::string name() const { return flag->name.substr(flag->name.find(',') + 1); }

  void apply() const {
    if (option->count() == 0) return;
    try {
      flag->set(joined(option->results(), ","));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name(), error.what()));
    }
  }
};

void declare(CLI::App& app, const Command& command, const std::string& group,
             std::vector<Binding>& bindings) {
  for (const Flag& flag : command.flags) {
    CLI::Option* option =
        flag.is_toggle
            ? app.add_flag(flag.name, flag.help)
            : app.add_option(flag.name, CLI::callback_t([](const CLI::results_t&) { return true; }),
                             flag.help)
                  ->option_text(flag.type + (flag.is_required ? " (required)" : ""));
    option->group(group)->required(flag.is_required);
    if (flag.is_list) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (flag.is_list && flag.is_input) option->expected(1, -1)->allow_extra_args();
    bindings.push_back({&flag, option, flag.get()});
  }
}

/// Help shows the live defaults, and the paper's value where that differs.
std::string help_text(const CLI::App& app, const Command& command, const std::vector<Binding>& bindings) {
  if (command.paper_preset) command.paper_preset();
  for (const auto& [flag, option, default_value] : bindings) {
    if (flag->is_required || flag->is_toggle || default_value.empty()) continue;
    const std::string paper = flag->get();
    option->description(fmt::format("{} [{}{}]", flag->help, default_value,
                                    paper == default_value ? "" : "; paper: " + paper));
  }
  return app.help();
}

/// A run of an earlier release keeps the defaults of its day. Returns whether it has nothing left to do.
bool adopt_earlier_run(const std::string& dir, const std::vector<Binding>& bindings) {
  const auto earlier = dir.empty() ? std::nullopt : run::earlier_run(dir);
  if (!earlier) return false;
  bool same = true;
  for (const Binding& binding : bindings) {
    if (binding.flag->is_input) continue;
    const bool given = binding.option->count() > 0;
    const auto stored = earlier->values.find(binding.name());
    if (stored == earlier->values.end()) {
      if (given && binding.flag->identifies_run) {
        throw UsageError(fmt::format("{} holds a run made without {}", dir, binding.name()),
                         "repeat that command to resume it, or give --dir a new directory");
      }
      same = same && !given;
    } else if (stored->second != binding.flag->get()) {
      if (!given && !stored->second.empty()) binding.flag->set(stored->second);
      same = same && !given;
    }
  }
  return same && earlier->complete;
}

}  // namespace

std::optional<Invocation> parse(const std::string& tool, Command& command, const Names& arguments) {
  Invocation invocation{
      .tool = tool, .arguments = arguments, .threads = static_cast<std::size_t>(available_threads())};
  bool paper = false;
  const Command common = common_flags(command, invocation, paper);

  CLI::App app(command.summary, tool + " " + command.name);
  app.set_help_flag();  // added again below, so that the command's own flags are listed first
  std::vector<Binding> own;
  std::vector<Binding> all;
  declare(app, command, "Options", own);
  declare(app, common, common_group, all);
  const CLI::Option* config = app.set_config("--config", "", "Read flags from lines of name = value")
                                  ->option_text("FILE")
                                  ->group(common_group);
  app.allow_config_extras(CLI::config_extras_mode::error);

  app.add_flag("-q,--quiet", invocation.quiet, "Log only warnings and errors")->group(common_group);
  app.add_flag("-v,--verbose", invocation.verbose, "Log more")->group(common_group);
  app.set_help_flag("-h,--help", "Print this help")->group(common_group);
  app.set_version_flag("--version", "unused", "Print the version")->group(common_group);
  try {
    app.parse(Names(arguments.rbegin(), arguments.rend() - 2));
  } catch (const CLI::CallForHelp&) {
    all.append_range(own);
    fmt::print("{}", help_text(app, command, all));
    return std::nullopt;
  } catch (const CLI::CallForVersion&) {
    fmt::print("{} {}\n", tool, io::version());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const Names unknown = app.remaining();
    throw UsageError(unknown.empty() ? error.what() : "not a flag of this command: " + joined(unknown, " "));
  }
  if (config->count() > 0) invocation.config = config->results().front();

  for (const Binding& binding : all) binding.apply();
  invocation.threads = fit_threads_to_address_space(static_cast<int>(invocation.threads));
  if (paper && command.paper_preset) command.paper_preset();
  for (const Binding& binding : own) binding.apply();
  invocation.finished_earlier = adopt_earlier_run(invocation.dir, own) && !invocation.dry_run;
  if (invocation.shard && !command.has_units) throw UsageError("--shard: this command has no units to share");
  if (invocation.shard && invocation.dir.empty()) {
    throw UsageError("--shard needs --dir, where the shards meet");
  }

  all.append_range(own);
  for (const Binding& binding : all) {
    if (!binding.flag->is_input) {
      (binding.flag->identifies_run ? invocation.options : invocation.execution)[binding.name()] =
          binding.flag->get();
      continue;
    }
    const Names& paths = binding.option->results();
    for (std::size_t i = 0; i < paths.size(); ++i) {
      invocation.inputs[numbered_role(binding.name(), i)] = paths[i];
    }
  }
  return invocation;
}

}  // namespace oncoloom::cli
