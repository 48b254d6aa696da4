#pragma once

#include <span>
#include <string>
#include <string_view>

namespace oncoloom {

struct Archive;

/// How the library reports to its caller. This base ignores everything.
/// Any thread may call any member.
class Monitor {
 public:
  enum class Level : unsigned char { detail, note, warning };

  Monitor() = default;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  virtual ~Monitor() = default;

  virtual void log(Level /*level*/, std::string_view /*message*/) {}
  /// `what` completes "dropped 3 ...", as in "samples of a.tsv that b.tsv lacks". `names` may be empty.
  virtual void dropped(std::string_view /*what*/, std::span<const std::string> /*names*/) {}
  /// `fraction` runs from 0 to 1. Throwing Interrupted from here cancels the work.
  virtual void progress(std::string_view /*task*/, double /*fraction*/) {}
  /// Where a unit of work may leave its state when it is cancelled, and finds it when it is run again.
  /// Null if nothing would be kept.
  virtual Archive* saved_state() { return nullptr; }

  void detail(std::string_view message) { log(Level::detail, message); }
  void note(std::string_view message) { log(Level::note, message); }
  void warn(std::string_view message) { log(Level::warning, message); }
};

/// Reports one stage of a longer task: its progress spans `from` to `to` of the whole.
class Stage : public Monitor {
 public:
  Stage(Monitor& whole, double from, double to) : whole_(whole), from_(from), to_(to) {}

  void log(Level level, std::string_view message) override { whole_.log(level, message); }
  void dropped(std::string_view what, std::span<const std::string> names) override {
    whole_.dropped(what, names);
  }
  void progress(std::string_view task, double fraction) override {
    whole_.progress(task, from_ + fraction * (to_ - from_));
  }
  Archive* saved_state() override { return whole_.saved_state(); }

 private:
  Monitor& whole_;
  double from_;
  double to_;
};

}  // namespace oncoloom
