#include "oncoloom/core/table.hpp"

#include <fmt/core.h>

#include "oncoloom/core/error.hpp"

namespace oncoloom {

Index Labels::column(std::string_view name) const {
  const auto found = std::ranges::find(features, name);
  if (found == features.end()) {
    throw InputError(fmt::format("{}: nothing is named \"{}\"", source, name),
                     fmt::format("it has {}", preview(features, 12)));
  }
  return static_cast<Index>(found - features.begin());
}

BitMatrix BinaryTable::aligned(std::span<const Index> rows, const Names& wanted) const {
  const Names lacking = missing_from(wanted, features);
  if (lacking.size() == wanted.size() || (!lacking.empty() && !unlisted_are_zero)) {
    throw InputError(fmt::format("{}: lacks {} of the model's {} features: {}", source, lacking.size(),
                                 wanted.size(), preview(lacking)),
                     fmt::format("features are matched by name, and this file has {}", preview(features)));
  }
  return values.select(rows, NameIndex(features).find(wanted));
}

std::string Sheet::locate(Index row, Index col) const {
  if (lines.empty()) return fmt::format("{}: sample {}, column {}", source, samples[row], features[col]);
  return fmt::format("{}:{}: column {} ({})", source, lines[row], fields[col], features[col]);
}

}  // namespace oncoloom
