#pragma once

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/names.hpp"

namespace spdlog {
class logger;
}

namespace oncoloom::cli {

/// Everything that goes to stderr. Progress is one live line on a terminal, and periodic lines in a log.
class Console : public Monitor {
 public:
  explicit Console(const std::string& tool);

  void set_threshold(Level level) { threshold_ = level; }
  void log(Level level, std::string_view message) override;
  void dropped(std::string_view what, std::span<const std::string> names) override;
  /// Throws Interrupted once a signal has arrived.
  void progress(std::string_view task, double fraction) override;
  /// Clears the progress line, before anything else is written to the terminal.
  void end_progress();
  void error(std::string_view message, std::string_view hint);

  [[nodiscard]] const std::map<std::string, Names>& all_dropped() const { return dropped_; }
  /// The messages of one level so far, whether or not they were shown.
  [[nodiscard]] const Names& logged(Level level) const { return logged_[static_cast<std::size_t>(level)]; }
  /// Since the process started.
  [[nodiscard]] double seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  void write_line(std::string_view prefix, std::string_view message);

  std::shared_ptr<spdlog::logger> logger_;
  Level threshold_ = Level::note;
  bool terminal_;
  std::mutex mutex_;
  std::map<std::string, Names> dropped_;
  std::array<Names, 3> logged_;
  Clock::time_point start_ = Clock::now();
  std::string task_;
  Clock::time_point task_start_;
  Clock::time_point shown_;
  bool line_open_ = false;  ///< A progress line is on the terminal.
};

/// "42 s", "3 min 20 s" or "2 h 5 min".
[[nodiscard]] std::string spell_duration(double seconds);

}  // namespace oncoloom::cli
