#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"

namespace oncoloom {

using Names = std::vector<std::string>;

/// A hash table of positions in a list of names, which each call is given.
class NameSlots {
 public:
  /// Takes in the first name that it has not yet seen, and returns the first position of that name.
  Index add_next(const Names& names);
  /// The first position of `name`, or `absent`.
  [[nodiscard]] Index find(std::string_view name, const Names& names) const;

 private:
  struct Slot {
    Index position = absent;
    std::uint32_t hash = 0;
  };
  [[nodiscard]] std::size_t slot_of(std::string_view name, std::uint32_t hash, const Names& names) const;

  std::vector<Slot> slots_ = std::vector<Slot>(8);  ///< A power of two, and at most half full.
  Index seen_ = 0;
};

/// Finds names by position. It refers to `names`, which must outlive it unchanged.
class NameIndex {
 public:
  explicit NameIndex(const Names& names);
  explicit NameIndex(Names&&) = delete;

  /// The first position of `name`, or `absent`.
  [[nodiscard]] Index find(std::string_view name) const { return positions_.find(name, *names_); }
  [[nodiscard]] Indices find(const Names& names) const;

 private:
  const Names* names_;
  NameSlots positions_;
};

/// The positions of `names` in byte order. Work done in this order does not depend on a file's.
[[nodiscard]] Indices order_by_name(const Names& names);

/// Sorted, and each once.
[[nodiscard]] Names distinct(Names names);

/// Those of `names` that `others` lacks, in their own order.
[[nodiscard]] Names missing_from(const Names& names, const Names& others);

/// Each name's rank among the distinct names.
[[nodiscard]] Indices group_numbers(const Names& names);

/// prefix1 to prefixN, padded with zeros so that they sort in order.
[[nodiscard]] Names numbered_names(std::string_view prefix, std::size_t count);

/// The first few names, for a message: "A, B, C and 12 more".
[[nodiscard]] std::string preview(std::span<const std::string> names, std::size_t most = 3);

/// A title in lower case, with only its letters and digits: "Sample ID" is "sampleid".
[[nodiscard]] std::string keyword(std::string_view title);

/// ASCII letters in lower case.
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace oncoloom
