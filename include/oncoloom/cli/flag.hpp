#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "oncoloom/core/names.hpp"

namespace oncoloom::cli {

/// The values that a numeric flag accepts.
struct Range {
  double low = 0;
  double high = 1e9;
  bool low_excluded = false;
};
inline constexpr Range not_negative{.high = 1e38};
inline constexpr Range positive{.high = 1e38, .low_excluded = true};
[[nodiscard]] constexpr Range at_least(double low) { return {.low = low}; }
[[nodiscard]] constexpr Range between(double low, double high) { return {.low = low, .high = high}; }

/// The words of a flag that takes one of a few, and what each stands for.
template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

/// One flag, bound to a variable.
struct Flag {
  /// Of two spellings, as in "-o,--output", the code and run.json use the second.
  std::string name;
  std::string help;
  std::string type;
  /// Sets the variable. Throws UsageError saying what was expected.
  std::function<void(const std::string&)> set;
  /// The variable, spelt as the flag takes it.
  std::function<std::string()> get;
  bool is_list = false;
  bool is_input = false;
  bool is_toggle = false;
  bool is_required = false;
  bool identifies_run = true;

  Flag& required() {
    is_required = true;
    return *this;
  }
  /// The flag only adds units or steers execution, so it may change when a run is resumed.
  Flag& may_change() {
    identifies_run = false;
    return *this;
  }
};

[[nodiscard]] double parse_real(const std::string& text, Range range);
[[nodiscard]] std::size_t parse_count(const std::string& text, Range range);
/// The position of `text` among `words`.
[[nodiscard]] std::size_t parse_choice(const std::string& text, const Names& words);
[[nodiscard]] std::string spell(double value);
[[nodiscard]] std::string joined(const Names& words, std::string_view separator);
[[nodiscard]] Names split_list(const std::string& text);

/// How each type of variable is read and spelt. An empty optional is "auto".
[[nodiscard]] Flag bind(double& value, Range range);
[[nodiscard]] Flag bind(std::size_t& value, Range range);
[[nodiscard]] Flag bind(std::string& value, std::string type);
[[nodiscard]] Flag bind(Names& values, std::string type);

template <class T>
[[nodiscard]] Flag bind(std::optional<T>& value, Range range) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  return {.type = is_real ? "X" : "N",
          .set =
              [&value, range](const std::string& text) {
                value.reset();
                if (text != "auto") bind(value.emplace(), range).set(text);
              },
          .get = [&value] { return value ? spell(static_cast<double>(*value)) : "auto"; }};
}

template <class T>
[[nodiscard]] Flag bind(T& value, const Choices<T>& choices) {
  Names words;
  for (const auto& choice : choices) words.push_back(choice.first);
  return {.type = joined(words, "|"),
          .set = [&value, choices,
                  words](const std::string& text) { value = choices[parse_choice(text, words)].second; },
          .get =
              [&value, choices] {
                for (const auto& [word, meaning] : choices) {
                  if (meaning == value) return word;
                }
                return std::string();
              }};
}

}  // namespace oncoloom::cli
