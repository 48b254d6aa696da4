#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/names.hpp"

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

  /// Throws Error unless `path` could be made and written to. It leaves nothing behind.
  static void check_writable(const std::filesystem::path& path);

  /// The path at which to write one of the outputs.
  [[nodiscard]] std::string file(const std::string& name);

  /// The folder of its UnitStore.
  [[nodiscard]] std::filesystem::path units() const { return path_ / "units"; }

  /// Makes it this run's, before anything is written to it. Both throw UsageError if it is another's.
  void claim();
  void check_same_run() const;

  /// Marks the run complete, with what was learnt since it started.
  void finish(Names log, std::map<std::string, Names> dropped, std::map<std::string, double> seconds);

 private:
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
