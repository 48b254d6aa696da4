#include "oncoloom/core/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace oncoloom {

NameIndex::NameIndex(const Names& names) {
  positions_.reserve(names.size());
  for (Index i = 0; i < names.size(); ++i) positions_.emplace(names[i], i);
}

Index NameIndex::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? absent : found->second;
}

Indices NameIndex::find(const Names& names) const {
  Indices positions;
  positions.reserve(names.size());
  for (const auto& name : names) positions.push_back(find(name));
  return positions;
}

Indices order_by_name(const Names& names) {
  Indices order = all_indices(names.size());
  std::ranges::stable_sort(order, [&](Index a, Index b) { return names[a] < names[b]; });
  return order;
}

Names distinct(Names names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Names missing_from(const Names& names, const Names& others) {
  const NameIndex index(others);
  return pick(names, indices_where(names.size(), [&](Index i) { return index.find(names[i]) == absent; }));
}

Indices group_numbers(const Names& names) {
  const Names groups = distinct(names);
  return NameIndex(groups).find(names);
}

Names numbered_names(std::string_view prefix, std::size_t count) {
  const std::size_t digits = std::to_string(count).size();
  Names names;
  for (std::size_t i = 1; i <= count; ++i) names.push_back(fmt::format("{}{:0{}}", prefix, i, digits));
  return names;
}

std::string preview(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(most), ", "), names.size() - most);
}

std::string keyword(std::string_view title) {
  std::string word = lower_case(title);
  std::erase_if(word, [](unsigned char c) { return std::isalnum(c) == 0; });
  return word;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace oncoloom
