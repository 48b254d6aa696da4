#pragma once

#include <map>
#include <optional>
#include <string>

#include "oncoloom/cli/tool.hpp"

namespace oncoloom::cli {

/// A command line, apart from what it put in the command's own variables.
struct Invocation {
  std::string tool;
  Names arguments;
  std::string output = "-";
  std::string dir;
  std::optional<run::Shard> shard;
  std::size_t threads = 1;
  std::uint64_t seed = 1;
  bool dry_run = false;
  bool quiet = false;
  bool verbose = false;
  bool finished_earlier = false;  ///< `dir` holds all of this run, as an earlier format had it.
  std::string config;
  std::map<std::string, std::string> inputs;     ///< Paths, by flag.
  std::map<std::string, std::string> options;    ///< The values in force that identify the run.
  std::map<std::string, std::string> execution;  ///< The others.
};

/// Applies the preset, the config file and the flags, in that order. `arguments` start with the
/// program and the subcommand. Returns nothing after printing the help or the version.
[[nodiscard]] std::optional<Invocation> parse(const std::string& tool, Command& command,
                                              const Names& arguments);

}  // namespace oncoloom::cli
