#include "oncoloom/cli/flag.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "oncoloom/core/error.hpp"

namespace oncoloom::cli {
namespace {

double parse_within(const std::string& text, Range range, bool whole) {
  const char* last = text.data() + text.size();
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), last, value);
  const bool is_number = error == std::errc() && end == last && (!whole || value == std::floor(value));
  if (is_number && (range.low_excluded ? value > range.low : value >= range.low) && value <= range.high) {
    return value;
  }
  const std::string low =
      fmt::format("{} {}", range.low_excluded ? "above" : "of at least", spell(range.low));
  const bool show_high = range.high < Range().high || (is_number && value > range.high);
  throw UsageError(fmt::format("expected a {}number {}{}, found \"{}\"", whole ? "whole " : "", low,
                               show_high ? " and at most " + spell(range.high) : "", text));
}

}  // namespace

double parse_real(const std::string& text, Range range) { return parse_within(text, range, false); }

std::size_t parse_count(const std::string& text, Range range) {
  return static_cast<std::size_t>(parse_within(text, range, true));
}

std::size_t parse_choice(const std::string& text, const Names& words) {
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) {
    throw UsageError(fmt::format("expected {}, found \"{}\"", joined(words, " or "), text));
  }
  return found - words.begin();
}

std::string spell(double value) { return fmt::format("{}", value); }

std::string joined(const Names& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

Names split_list(const std::string& text) {
  Names words;
  for (const auto part : std::views::split(text, ',')) {
    std::string word(part.begin(), part.end());
    word.erase(word.find_last_not_of(' ') + 1);
    word.erase(0, word.find_first_not_of(' '));
    if (!word.empty() && !std::ranges::contains(words, word)) words.push_back(std::move(word));
  }
  if (words.empty()) throw UsageError("expected names separated by commas, found none");
  return words;
}

Flag bind(double& value, Range range) {
  return {.type = "X",
          .set = [&value, range](const std::string& text) { value = parse_real(text, range); },
          .get = [&value] { return spell(value); }};
}

Flag bind(std::size_t& value, Range range) {
  return {.type = "N",
          .set = [&value, range](const std::string& text) { value = parse_count(text, range); },
          .get = [&value] { return std::to_string(value); }};
}

Flag bind(std::string& value, std::string type) {
  return {.type = std::move(type),
          .set =
              [&value](const std::string& text) {
                if (text.empty()) throw UsageError("expected a value, found an empty one");
                value = text;
              },
          .get = [&value] { return value; }};
}

Flag bind(Names& values, std::string type) {
  return {.type = std::move(type),
          .set = [&values](const std::string& text) { values = split_list(text); },
          .get = [&values] { return joined(values, ","); },
          .is_list = true};
}

}  // namespace oncoloom::cli
