#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

/// A fuzzer's input is a line with a target's name, and then bytes for that target.
/// A target may return, or throw an oncoloom::Error. Anything else is a fault.
namespace oncoloom::test {

using Targets = std::map<std::string, std::function<void(std::string_view)>, std::less<>>;

/// Each takes the bytes for a file of its format.
[[nodiscard]] Targets reader_targets();
/// Each takes the bytes for edits to a stored model, whose checksum would stop any change to the file itself.
[[nodiscard]] Targets model_targets();

[[nodiscard]] inline const Targets& all_targets() {
  static const Targets targets = [] {
    Targets all = reader_targets();
    all.merge(model_targets());
    return all;
  }();
  return targets;
}

inline void run_target(std::string_view input) {
  const Targets& targets = all_targets();
  const std::size_t end = input.find('\n');
  if (end == std::string_view::npos) return;
  if (const auto found = targets.find(input.substr(0, end)); found != targets.end())
    found->second(input.substr(end + 1));
}

}  // namespace oncoloom::test
