#include "cli/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/signals.hpp"

namespace oncoloom::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

double in_seconds(std::chrono::steady_clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace

std::string spell_duration(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

Console::Console(const std::string& tool)
    : logger_(std::make_shared<spdlog::logger>(tool, std::make_shared<spdlog::sinks::stderr_sink_st>())),
      terminal_(isatty(STDERR_FILENO) != 0) {
  logger_->set_pattern("%n: %v");
}

double Console::seconds() const { return in_seconds(Clock::now() - start_); }

void Console::end_progress() {
  if (std::exchange(line_open_, false)) std::fputs(erase_line, stderr);
}

void Console::write_line(std::string_view prefix, std::string_view message) {
  end_progress();
  std::string text(message);  // names from users' files must not steer the terminal
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  logger_->info("{}{}", prefix, text);
}

void Console::log(Level level, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  logged_[static_cast<std::size_t>(level)].emplace_back(message);
  if (level >= threshold_) write_line(level == Level::warning ? "warning: " : "", message);
}

void Console::error(std::string_view message, std::string_view hint) {
  const std::scoped_lock lock(mutex_);
  write_line("error: ", message);
  if (!hint.empty()) write_line("hint: ", hint);
}

void Console::dropped(std::string_view what, std::span<const std::string> names) {
  if (names.empty()) return;
  note(fmt::format("dropped {} {}: {}", names.size(), what, preview(names)));
  const std::scoped_lock lock(mutex_);
  Names& all = dropped_[std::string(what)];
  all.append_range(names);
}

void Console::progress(std::string_view task, double fraction) {
  defer_signals(true);
  if (caught_signal() != 0) throw Interrupted();
  if (threshold_ > Level::note) return;

  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (task != task_) {
    task_ = task;
    task_start_ = shown_ = now;
  }
  // A log gets a line after 10 s, and then ever fewer, so that a day's run stays readable.
  const double elapsed = in_seconds(now - task_start_);
  const double interval = terminal_ ? 0.2 : std::clamp(elapsed / 5, 10.0, 600.0);
  if (fraction <= 0 || in_seconds(now - shown_) < interval) return;
  shown_ = now;
  const std::string status = fmt::format("{}: {:.0f}%, about {} left", task, std::floor(100 * fraction),
                                         spell_duration(elapsed * std::max(0.0, 1 - fraction) / fraction));
  if (terminal_) {
    fmt::print(stderr, "{}{}: {}", erase_line, logger_->name(), status);
    line_open_ = true;
  } else {
    write_line("", status);
  }
}

}  // namespace oncoloom::cli
