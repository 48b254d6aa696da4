#include "oncoloom/cli/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/console.hpp"
#include "cli/invocation.hpp"
#include "cli/signals.hpp"
#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/io/safetensors.hpp"
#include "oncoloom/report/page.hpp"
#include "oncoloom/run/directory.hpp"

namespace oncoloom::cli {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code either_absent;
  return fs::is_regular_file(a, either_absent) && fs::equivalent(a, b, either_absent);
}

}  // namespace

struct Context::State {
  const Command& command;
  const Invocation& invocation;
  Console& console;
  std::map<std::string, io::Source> inputs;
  std::unique_ptr<run::Directory> directory;
  std::unique_ptr<run::Scheduler> scheduler;
  double reading_seconds = 0;
  report::Page page;
  std::map<std::string, io::Excerpt> excerpts;

  State(const Command& of, const Invocation& given, Console& log)
      : command(of), invocation(given), console(log) {}

  [[nodiscard]] std::string report() {
    page.title = fmt::format("{} {}", invocation.tool, command.name);
    if (page.tables.empty()) page.tables.push_back({"Result", command.outputs.front()});
    for (auto& table : page.tables) table.excerpt = excerpts.at(table.file);
    page.warnings = console.logged(Monitor::Level::warning);
    page.log = console.logged(Monitor::Level::note);
    page.dropped = console.all_dropped();
    page.arguments = invocation.arguments;
    page.arguments.front() = invocation.tool;
    page.options = invocation.options;
    return html(page);
  }

  [[nodiscard]] std::string model_kind() const { return invocation.tool + " model"; }

  [[nodiscard]] std::vector<fs::path> kept_files() const {
    std::vector<fs::path> files;
    if (invocation.dir.empty()) return files;
    for (const auto& name : command.kept_names()) files.push_back(fs::path(invocation.dir) / name);
    files.push_back(fs::path(invocation.dir) / "run.json");
    return files;
  }

  void refuse_to_overwrite(const std::string& role, const std::string& path) const {
    std::vector<fs::path> outputs = kept_files();
    if (invocation.output != "-") outputs.emplace_back(invocation.output);
    for (const fs::path& output : outputs) {
      if (same_file(path == "-" ? "/dev/stdin" : path, output)) {
        throw UsageError(fmt::format("{} is both {} and an output", output.string(), role),
                         "write to another path");
      }
    }
  }

  void check_main_output() const {
    if (io::is_stream(invocation.output)) return;
    const fs::path output = fs::weakly_canonical(fs::absolute(invocation.output));
    const std::vector<fs::path> kept = kept_files();
    for (std::size_t i = 1; i < kept.size(); ++i) {
      if (fs::weakly_canonical(fs::absolute(kept[i])) == output) {
        throw UsageError(fmt::format("-o names {}, which --dir keeps for itself", kept[i].string()));
      }
    }
    // A file inside a run directory that is yet to be made is checked along with that.
    if (kept.empty() || fs::weakly_canonical(fs::absolute(kept[0])).parent_path() != output.parent_path()) {
      io::Output::check_writable(invocation.output);
    }
  }

  [[nodiscard]] fs::path kept_main_table() const {
    return fs::path(invocation.dir) / command.outputs.front();
  }

  void copy_main_table() const {
    io::Output output(invocation.output);
    io::ByteReader(io::Source(kept_main_table())).for_each_chunk([&](std::string_view bytes) {
      output.write(bytes);
    });
    output.commit();
  }

  /// An earlier release's results stand as they are, since this one might compute others.
  void repeat_main_table() const {
    if (!fs::exists(kept_main_table())) return;
    console.note(
        fmt::format("{} is already done, by an earlier release, and stays as it is", invocation.dir));
    if (!invocation.shard) copy_main_table();
    throw run::ShardFinished();
  }

  [[nodiscard]] run::Provenance provenance() const {
    run::Provenance record{.command = invocation.tool + " " + command.name,
                           .options = invocation.options,
                           .arguments = invocation.arguments,
                           .execution = invocation.execution};
    record.execution["vector_target"] = compute::vector_target();
    for (const auto& [flag, source] : inputs) record.inputs[flag] = {source.name(), source.fingerprint()};
    return record;
  }
};

Context::Context(const Command& command, const Invocation& invocation, Console& console)
    : state_(std::make_unique<State>(command, invocation, console)) {
  if (std::ranges::count(invocation.inputs, "-", [](const auto& input) { return input.second; }) > 1) {
    throw UsageError("only one input can be standard input", "use <(command) for the others");
  }
  state_->check_main_output();
  if (keeps()) run::Directory::check_writable(invocation.dir);
  if (!invocation.config.empty()) state_->refuse_to_overwrite("--config", invocation.config);
  for (const auto& [flag, path] : invocation.inputs) {
    std::error_code unreadable;
    open(flag, (flag == "--model" || flag.starts_with("--model ")) && fs::is_directory(path, unreadable)
                   ? (fs::path(path) / model_file).string()
                   : path);
  }
}

Context::~Context() = default;

Monitor& Context::monitor() const { return state_->console; }

bool Context::has(const std::string& flag) const { return state_->inputs.contains(flag); }

const io::Source& Context::input(const std::string& flag) const { return state_->inputs.at(flag); }

std::vector<io::Source> Context::inputs(const std::string& flag) const {
  std::vector<io::Source> sources;
  while (has(numbered_role(flag, sources.size()))) {
    sources.push_back(input(numbered_role(flag, sources.size())));
  }
  return sources;
}

const io::Source& Context::open(const std::string& role, const std::string& path) {
  state_->refuse_to_overwrite(role, path);
  return state_->inputs.try_emplace(role, path).first->second;
}

io::Hints Context::with_flag(io::Hints hints) const {
  hints.samples_in = state_->command.samples_in;
  return hints;
}

BinaryTable Context::read_binary(const std::string& flag, io::Hints hints) const {
  return io::read_binary_table(input(flag), with_flag(std::move(hints)), monitor());
}

std::unique_ptr<Sheet> Context::read_sheet_if_given(const std::string& flag) const {
  return has(flag) ? std::make_unique<Sheet>(io::read_sheet(input(flag), monitor())) : nullptr;
}

Names Context::read_names_if_given(const std::string& flag, io::Listing listing) const {
  return has(flag) ? io::read_names(input(flag), listing, monitor()) : Names();
}

std::map<std::string, std::string> Context::read_name_map_if_given(const std::string& flag) const {
  return has(flag) ? io::read_name_map(input(flag), monitor()) : std::map<std::string, std::string>();
}

Archive Context::read_model(const std::string& role) const {
  return io::read_archive(input(role), state_->model_kind());
}

bool Context::keeps() const { return !state_->invocation.dir.empty(); }

run::Scheduler& Context::scheduler() {
  State& state = *state_;
  if (state.scheduler) return *state.scheduler;
  const Invocation& invocation = state.invocation;
  run::Execution execution{invocation.seed, static_cast<int>(invocation.threads), nullptr, invocation.shard,
                           invocation.dry_run};
  if (!invocation.dir.empty()) {
    state.directory =
        std::make_unique<run::Directory>(invocation.dir, state.provenance(), state.command.kept_names());
    execution.directory = state.directory.get();
    if (invocation.finished_earlier) state.repeat_main_table();
  }
  state.reading_seconds = state.console.seconds();
  state.scheduler = std::make_unique<run::Scheduler>(execution, state.console);
  return *state.scheduler;
}

run::Directory* Context::directory() {
  if (state_->invocation.dry_run) scheduler().run(state_->command.name, {}, {});  // which has had no units
  begin();
  defer_signals(true);
  return state_->directory.get();
}

void Context::keep_bytes(const std::string& name, std::string_view bytes) {
  if (run::Directory* kept = directory()) {
    io::Output output(kept->file(name));
    output.write(bytes);
    output.commit();
  }
}

void Context::keep(const std::string& name, const Rows& rows) {
  if (run::Directory* kept = directory()) state_->excerpts[name] = io::write_tsv(kept->file(name), rows);
}

void Context::keep_model(Archive model, const std::string& name) {
  if (run::Directory* kept = directory()) {
    model.texts["options"] = run::options_json(state_->invocation.options);
    io::write_archive(kept->file(name), state_->model_kind(), model);
  }
}

void Context::finding(std::string sentence) { state_->page.findings.push_back(std::move(sentence)); }

void Context::announce(std::string sentence) {
  state_->console.note(sentence);
  finding(std::move(sentence));
}

void Context::show(const std::string& name, std::string title) {
  state_->page.tables.push_back({std::move(title), name});
}

void Context::figure(const std::string& name, std::string caption, const std::function<std::string()>& draw) {
  if (directory() == nullptr) return;
  const auto& added = state_->page.figures.emplace_back(
      report::Page::Figure{"figures/" + name + ".svg", std::move(caption), draw()});
  keep_bytes(added.file, added.svg);
}

void Context::write_main(const Rows& rows) {
  // The directory is completed first, so that a reader who closes the pipe early costs it nothing.
  keep(state_->command.outputs.front(), rows);
  if (run::Directory* kept = directory()) {
    if (state_->command.has_report()) keep_bytes("report.html", state_->report());
    kept->finish(state_->console.logged(Monitor::Level::note), state_->console.all_dropped(),
                 {{"reading", state_->reading_seconds},
                  {"units", scheduler().seconds()},
                  {"total", state_->console.seconds()}});
  }
  state_->console.end_progress();
  // A stream leaves nothing to clean up, and its reader may never take the table.
  defer_signals(!io::is_stream(state_->invocation.output));
  if (caught_signal() != 0) throw Interrupted();
  if (keeps()) {
    state_->copy_main_table();
  } else {
    io::write_tsv(state_->invocation.output, rows);
  }
}

}  // namespace oncoloom::cli
