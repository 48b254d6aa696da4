#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"

namespace oncoloom {

using Names = std::vector<std::string>;

/// Finds names by position. It refers to `names`, which must outlive it unchanged.
class NameIndex {
 public:
  explicit NameIndex(const Names& names);
  explicit NameIndex(Names&&) = delete;

  /// The first position of `name`, or `absent`.
  [[nodiscard]] Index find(std::string_view name) const;
  [[nodiscard]] Indices find(const Names& names) const;

 private:
  std::unordered_map<std::string_view, Index> positions_;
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
