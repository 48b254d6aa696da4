#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "oncoloom/cli/context.hpp"
#include "oncoloom/cli/flag.hpp"

namespace oncoloom::cli {

/// A subcommand: its flags, the files it keeps under --dir, and its work.
struct Command {
  std::string name;
  std::string summary;
  std::deque<Flag> flags;
  /// Sets the variables to the published method's values. The flags given are applied afterwards.
  std::function<void()> paper_preset;
  /// What it writes under --dir, starting with the main table.
  Names outputs;
  bool simulates = false;  ///< It then needs --dir, and writes no report.
  bool has_units = false;  ///< Whether --shard applies.
  std::function<void(Context&)> run;

  /// The variables for the flags to set, which live as long as the command.
  template <class Args>
  Args& args() {
    const auto made = std::make_shared<Args>();
    storage = made;
    return *made;
  }

  /// `accepts` is a Range for a number, Choices for a word, or what to call the value for text.
  template <class T, class Accepts>
  Flag& option(std::string flag, T& value, const Accepts& accepts, std::string help) {
    Flag& added = flags.emplace_back(cli::bind(value, accepts));
    added.name = std::move(flag);
    added.help = std::move(help);
    return added;
  }

  /// A file to read, which Context::input() supplies.
  Flag& input(std::string flag, std::string help);
  /// Any number of files, which Context::inputs() supplies. A name without dashes is positional.
  Flag& inputs(std::string flag, std::string help);
  /// A flag without a value.
  void toggle(std::string flag, bool& value, std::string help);
  /// Adds --samples-in.
  void takes_matrices();

  [[nodiscard]] bool has_report() const { return !simulates; }
  /// The outputs, with the figures and the report.
  [[nodiscard]] Names kept_names() const;

  std::optional<io::SamplesIn> samples_in;
  std::shared_ptr<void> storage;
};

/// What every executable shares: help, version, the common flags, logging, signals and exit codes.
class Tool {
 public:
  Tool(std::string name, std::string summary) : name_(std::move(name)), summary_(std::move(summary)) {}

  Command& command(std::string name, std::string summary);

  /// Returns 0 for success, 1 for failure, 2 for misuse, and 128 plus its number after a signal.
  int main(int argc, const char* const* argv);

 private:
  void print_overview() const;

  std::string name_;
  std::string summary_;
  std::deque<Command> commands_;
};

}  // namespace oncoloom::cli
