#include "oncoloom/core/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <utility>

namespace oncoloom {

namespace {

std::uint32_t hash_of(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}

}  // namespace

std::size_t NameSlots::slot_of(std::string_view name, std::uint32_t hash, const Names& names) const {
  for (std::size_t at = hash;; ++at) {
    at &= slots_.size() - 1;
    const Slot slot = slots_[at];
    if (slot.position == absent || (slot.hash == hash && names[slot.position] == name)) return at;
  }
}

Index NameSlots::add_next(const Names& names) {
  if (2 * names.size() > slots_.size()) {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * names.size())))) {
      if (slot.position != absent) slots_[slot_of(names[slot.position], slot.hash, names)] = slot;
    }
  }
  const std::uint32_t hash = hash_of(names[seen_]);
  Slot& slot = slots_[slot_of(names[seen_], hash, names)];
  if (slot.position == absent) slot = {seen_, hash};
  ++seen_;
  return slot.position;
}

Index NameSlots::find(std::string_view name, const Names& names) const {
  return slots_[slot_of(name, hash_of(name), names)].position;
}

NameIndex::NameIndex(const Names& names) : names_(&names) {
  for (std::size_t i = 0; i < names.size(); ++i) positions_.add_next(names);
}

Indices NameIndex::find(const Names& names) const {
  Indices positions;
  positions.reserve(names.size());
  for (const auto& name : names) positions.push_back(find(name));
  return positions;
}

Indices order_by_name(const Names& names) {
  Indices order = all_indices(names.size());
  if (std::ranges::is_sorted(names)) return order;
  // Most comparisons are settled by the eight bytes after those that all names share.
  std::string_view shared = names.front();
  for (const std::string& name : names) shared = {shared.begin(), std::ranges::mismatch(shared, name).in1};
  std::vector<std::pair<std::uint64_t, Index>> keys;
  keys.reserve(names.size());
  for (const Index i : order) {
    std::uint64_t key = 0;
    for (std::size_t at = shared.size(); at < shared.size() + 8; ++at) {
      key = key << 8 | (at < names[i].size() ? static_cast<unsigned char>(names[i][at]) : 0U);
    }
    keys.emplace_back(key, i);
  }
  std::ranges::stable_sort(keys, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : names[a.second] < names[b.second];
  });
  std::ranges::transform(keys, order.begin(), [](const auto& key) { return key.second; });
  return order;
}

Names distinct(Names names) {
  NameSlots seen;
  const Indices firsts = indices_where(names.size(), [&](Index i) { return seen.add_next(names) == i; });
  Names once;
  once.reserve(firsts.size());
  for (const Index i : firsts) once.push_back(std::move(names[i]));
  return pick(once, order_by_name(once));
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
