#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::run {

/// What run.json records.
struct Provenance {
  struct Input {
    std::string path;
    std::string fingerprint;
  };

  // These three identify a run: results are never mixed across a change in them.
  std::string command;  ///< Such as "oncoloom-rinn train".
  std::map<std::string, std::string> options;
  std::map<std::string, Input> inputs;  ///< By flag; only the fingerprints are compared.

  Names arguments;
  std::map<std::string, std::string> execution;  ///< Options that may change, and facts about the machine.
  Names log;                                     ///< How the inputs were read, and how many samples matched.
  std::map<std::string, Names> dropped;
  std::map<std::string, double> seconds;
};

/// Finished units, by id.
using UnitResults = std::map<std::string, Archive>;

/// A directory that holds one analysis: run.json, its tables, and finished units under units/.
///
/// Files only ever arrive by rename, so any number of processes may share it without locks. It is
/// claimed by the first result, so an attempt that fails before then leaves it free for other options.
class Directory {
 public:
  /// `outputs` are the files that the run will write. Throws UsageError if the directory belongs to
  /// another run, or holds one of those files without a run.json.
  Directory(std::filesystem::path path, Provenance provenance, const Names& outputs);
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  /// Removes the directory if this object made it and nothing was kept.
  ~Directory();

  /// The path at which to write one of the outputs.
  [[nodiscard]] std::string file(const std::string& name);

  /// A damaged batch is reported and skipped, so that its units are done again.
  [[nodiscard]] UnitResults load_units(Monitor& monitor) const;
  /// Adds one immutable batch file.
  void publish(const std::map<std::string, const Archive*>& units);

  /// Marks the run complete, with what was learnt since it started.
  void finish(Names log, std::map<std::string, Names> dropped, std::map<std::string, double> seconds);

 private:
  void claim();
  void check_same_run() const;

  std::filesystem::path path_;
  Provenance provenance_;
  bool created_ = false;
  bool claimed_ = false;
};

/// What run.json says of a run that was made in an earlier format, whose defaults may since have changed.
struct EarlierRun {
  std::map<std::string, std::string> values;  ///< Of every flag that there then was.
  bool complete = false;
};
/// Nothing unless `directory` holds such a run.
[[nodiscard]] std::optional<EarlierRun> earlier_run(const std::filesystem::path& directory);

/// A JSON object of the options, as model files carry them.
[[nodiscard]] std::string options_json(const std::map<std::string, std::string>& options);

}  // namespace oncoloom::run
