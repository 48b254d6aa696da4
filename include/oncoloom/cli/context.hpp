#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/io/annotations.hpp"
#include "oncoloom/io/source.hpp"
#include "oncoloom/io/tables.hpp"
#include "oncoloom/io/tsv.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cli {

class Console;
struct Command;
struct Invocation;

inline constexpr const char* model_file = "model.safetensors";

/// What the file at `position` of a flag that takes several is called among the inputs.
[[nodiscard]] inline std::string numbered_role(const std::string& flag, std::size_t position) {
  return position == 0 ? flag : flag + " " + std::to_string(position + 1);
}

/// A running command's inputs, scheduler and outputs.
class Context {
 public:
  using Rows = std::function<void(io::TsvWriter&)>;

  /// Opens the inputs and checks the outputs, so that a bad path fails before any work.
  Context(const Command& command, const Invocation& invocation, Console& console);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] Monitor& monitor() const;
  [[nodiscard]] bool has(const std::string& flag) const;
  [[nodiscard]] const io::Source& input(const std::string& flag) const;
  /// The files given for a positional flag, or for one that may be repeated.
  [[nodiscard]] std::vector<io::Source> inputs(const std::string& flag) const;
  /// Opens a further input, which run.json lists under `role`. Call it before scheduler().
  const io::Source& open(const std::string& role, const std::string& path);
  /// These read a flag's file; the hints gain what --samples-in says.
  template <class T>
  [[nodiscard]] Table<T> read_table(const std::string& flag, io::Hints hints = {}) const {
    return io::read_table<T>(input(flag), with_flag(std::move(hints)), monitor());
  }
  [[nodiscard]] BinaryTable read_binary(const std::string& flag, io::Hints hints = {}) const;
  [[nodiscard]] std::unique_ptr<Sheet> read_sheet_if_given(const std::string& flag) const;
  /// Empty if the flag is not given.
  [[nodiscard]] Names read_names_if_given(const std::string& flag, io::Listing listing) const;
  [[nodiscard]] std::map<std::string, std::string> read_name_map_if_given(const std::string& flag) const;
  /// The model that --model names: a file, or the run directory that holds it.
  [[nodiscard]] Archive read_model(const std::string& role = "--model") const;

  /// Comes between reading and working: it opens the run directory, so that a wrong one fails at once.
  void begin() { static_cast<void>(scheduler()); }
  /// Likewise begins.
  [[nodiscard]] run::Scheduler& scheduler();

  /// Whether there is a --dir.
  [[nodiscard]] bool keeps() const;
  /// These write one of the command's outputs under --dir, and do nothing without it.
  void keep(const std::string& name, const Rows& rows);
  template <class Values>
  void keep_table(const std::string& name, const Values& table, std::string_view corner = "sample") {
    keep(name, [&](io::TsvWriter& out) { out.table(table, corner); });
  }
  void keep_bytes(const std::string& name, std::string_view bytes);
  void keep_model(Archive model, const std::string& name = model_file);

  /// These build the report, and likewise do nothing without --dir. A finding is a sentence at its top.
  void finding(std::string sentence);
  /// A finding that no column holds, so that it is logged too.
  void announce(std::string sentence);
  /// Shows the start of a table kept under `name`, in place of the main table unless that is shown too.
  void show(const std::string& name, std::string title);
  /// Keeps figures/`name`.svg from what `draw` returns.
  void figure(const std::string& name, std::string caption, const std::function<std::string()>& draw);

  /// Writes the main table and completes the run directory and its report, so it comes last.
  void write_main(const Rows& rows);

 private:
  struct State;

  [[nodiscard]] io::Hints with_flag(io::Hints hints) const;
  /// The run directory, ready for writing, or null without --dir.
  run::Directory* directory();

  std::unique_ptr<State> state_;
};

}  // namespace oncoloom::cli
