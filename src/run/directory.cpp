#include "oncoloom/run/directory.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "oncoloom/core/error.hpp"
#include "oncoloom/io/output.hpp"
#include "oncoloom/io/safetensors.hpp"

namespace oncoloom::run {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::string_view record_name = "run.json";

/// Paths and arguments may be any bytes, which JSON cannot hold.
std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string record_text(const Provenance& run, bool complete) {
  Json inputs = Json::object();
  for (const auto& [flag, input] : run.inputs) {
    inputs[flag] = {{"path", input.path}, {"fingerprint", input.fingerprint}};
  }
  const Json record = {{"format_version", io::format_version},
                       {"version", io::version()},
                       {"complete", complete},
                       {"command", run.command},
                       {"arguments", run.arguments},
                       {"options", run.options},
                       {"inputs", inputs},
                       {"execution", run.execution},
                       {"seconds", run.seconds},
                       {"log", run.log},
                       {"dropped", run.dropped}};
  return dump(record, 2) + "\n";
}

[[noreturn]] void reject_unmade(const fs::path& path, std::string_view reason) {
  throw Error(fmt::format("{}: cannot make the directory: {}", path.string(), reason));
}

/// How `stored` differs from `run`; empty if it does not.
std::string difference(const Json& stored, const Provenance& run) {
  if (const auto command = stored.at("command").get<std::string>(); command != run.command) {
    return "by " + command;
  }
  for (const auto& [flag, value] : stored.at("options").items()) {
    const auto now = run.options.find(flag);
    if (now != run.options.end() && dump(now->second, -1) != dump(value, -1)) {
      return fmt::format("with {} {}, not {}", flag, value.get<std::string>(), now->second);
    }
  }
  const Json& inputs = stored.at("inputs");
  for (const auto& [flag, input] : run.inputs) {
    if (!inputs.contains(flag)) return "without " + flag;
    if (inputs.at(flag).at("fingerprint") != input.fingerprint) {
      return fmt::format("from other data than {} {}", flag, input.path);
    }
  }
  for (const auto& [flag, input] : inputs.items()) {
    if (!run.inputs.contains(flag)) return "with " + flag;
  }
  return {};
}

}  // namespace

std::optional<EarlierRun> earlier_run(const fs::path& directory) {
  try {
    const Json stored = Json::parse(std::ifstream(directory / record_name));
    const int format = stored.at("format_version");
    if (format > io::format_version) return std::nullopt;
    if (format == io::format_version && stored.at("version").get<std::string>() == io::version())
      return std::nullopt;
    EarlierRun run{stored.at("options"), stored.at("complete")};
    run.values.merge(stored.at("execution").get<std::map<std::string, std::string>>());
    return run;
  } catch (const Json::exception&) {
    return std::nullopt;  // there is none, or Directory will say what is wrong with it
  }
}

std::string options_json(const std::map<std::string, std::string>& options) { return dump(options, -1); }

Directory::Directory(fs::path path, Provenance provenance, const Names& outputs)
    : path_(std::move(path)), provenance_(std::move(provenance)) {
  // Looked for before run.json, which another shard writes before any of these.
  std::error_code error;
  Names present = outputs;
  present.emplace_back("units");
  std::erase_if(present, [&](const std::string& name) { return !fs::exists(path_ / name, error); });
  if (fs::exists(path_ / record_name, error)) {
    check_same_run();
  } else if (!present.empty()) {
    throw UsageError(fmt::format("{} holds {} but no run.json", path_.string(), preview(present)),
                     "give --dir a new directory, so that nothing is overwritten or mixed");
  }
  created_ = fs::create_directories(path_, error);
  if (error) reject_unmade(path_, error.message());
}

void Directory::check_writable(const fs::path& path) {
  std::error_code unreachable;
  if (fs::is_directory(path, unreachable)) {
    io::Output::check_writable(path / record_name);
    return;
  }
  // Not by making it, as removing it again could fail a shard that has just found it there.
  fs::path nearest = fs::absolute(path);
  while (!fs::exists(nearest, unreachable)) nearest = nearest.parent_path();
  std::string trial = nearest / ".partial-XXXXXX";
  if (mkdtemp(trial.data()) == nullptr) reject_unmade(path, io::system_message());
  fs::remove(trial);
}

Directory::~Directory() {
  std::error_code not_empty;
  if (created_ && !claimed_) fs::remove(path_, not_empty);
}

void Directory::check_same_run() const {
  const fs::path record = path_ / record_name;
  std::string change;
  try {
    const Json stored = Json::parse(std::ifstream(record));
    if (stored.at("format_version").get<int>() > io::format_version) {
      throw InputError(record.string() + ": its format is newer than this release's", "upgrade oncoloom");
    }
    change = difference(stored, provenance_);
  } catch (const Json::exception&) {
    throw InputError(record.string() + ": not a record that oncoloom wrote", "give --dir a new directory");
  }
  if (!change.empty()) {
    throw UsageError(fmt::format("{} holds a run made {}", path_.string(), change),
                     "repeat that command to resume it, or give --dir a new directory");
  }
}

void Directory::claim() {
  if (claimed_) return;
  fs::create_directories(path_);  // a shard with nothing to do may have removed it
  io::Output record(path_ / record_name);
  record.write(record_text(provenance_, false));
  if (!record.commit_if_new()) check_same_run();
  claimed_ = true;
}

std::string Directory::file(const std::string& name) {
  claim();
  fs::create_directories((path_ / name).parent_path());
  return path_ / name;
}

void Directory::finish(Names log, std::map<std::string, Names> dropped,
                       std::map<std::string, double> seconds) {
  provenance_.log = std::move(log);
  provenance_.dropped = std::move(dropped);
  provenance_.seconds = std::move(seconds);
  io::Output record(file(std::string(record_name)));
  record.write(record_text(provenance_, true));
  record.commit();
}

}  // namespace oncoloom::run
