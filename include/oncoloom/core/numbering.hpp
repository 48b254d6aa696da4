#pragma once

#include <string_view>

#include "oncoloom/core/names.hpp"

namespace oncoloom {

/// Numbers names from zero as they are first met, and keeps one copy of each.
class Numbering {
 public:
  Index add(std::string_view name) {
    if (const Index known = find(name); known != absent) return known;
    names_.emplace_back(name);
    return slots_.add_next(names_);
  }
  /// The name's number, or `absent`.
  [[nodiscard]] Index find(std::string_view name) const { return slots_.find(name, names_); }

  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  Names names_;
  NameSlots slots_;
};

/// Where each item stands in `order`, which is a permutation.
[[nodiscard]] inline Indices places_in(const Indices& order) {
  Indices places(order.size());
  for (Index i = 0; i < order.size(); ++i) places[order[i]] = i;
  return places;
}

/// The indices below `count` that `taken` lacks.
[[nodiscard]] inline Indices other_indices(std::size_t count, const Indices& taken) {
  std::vector<bool> is_taken(count);
  for (const Index i : taken) is_taken[i] = true;
  return indices_where(count, [&](Index i) { return !is_taken[i]; });
}

}  // namespace oncoloom
